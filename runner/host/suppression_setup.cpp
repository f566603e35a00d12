#include "host/suppression_setup.hpp"

#include <fmt/core.h>

#include "config/text_file.hpp"
#include "host/environment_request.hpp"
#include "model/error.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "os/random.hpp"
#include "os/self.hpp"
#include "suppressions/lint.hpp"
#include "suppressions/rules.hpp"
#include "text/hash.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

namespace fs = std::filesystem;

struct SuppressionSource {
  fs::path path;
  std::string variable;  // that names it, unless --suppressions does
  bool shipped = false;
};

fs::path shipped_sets_folder() { return installation_root() / "share/sanrun/suppressions"; }

std::vector<SuppressionSource> suppression_sources(const EnvironmentRequest& request) {
  std::vector<SuppressionSource> sources;
  for (const auto& [tool, options] : user_options(request)) {
    const std::string file = options.get("suppressions").value_or("");
    if (!file.empty()) sources.push_back({file, options_variable(tool)});
  }
  for (const std::string& name : request.suppressions) {
    const bool shipped = is_shipped_set(name);
    sources.push_back(
        {shipped ? shipped_sets_folder() / (name + ".supp") : absolute_path(name), "", shipped});
  }
  return sources;
}

std::string read_suppression_source(const SuppressionSource& source) {
  const std::string origin = source.variable.empty() ? "--suppressions" : source.variable;
  if (std::error_code ignored; source.variable.empty() && !fs::exists(source.path, ignored)) {
    throw UsageError(fmt::format("{}: there is no file {}; name a suppression file, or one of {}", origin,
                                 source.path.string(), join(names_of_shipped_sets(), ", ")));
  }
  return read_text_file(source.path, origin, largest_suppression_file_mib);
}

// Another run may be reading a file of the same name, so it appears whole or not at all.
fs::path store_merged_file(const fs::path& folder, Tool tool, const std::string& text) {
  fs::path path = absolute_path(folder) / fmt::format("{}-{:016x}.supp", name_of(tool), stable_hash(text));
  const fs::path partial = fmt::format("{}.{:x}", path.string(), random_number(32));
  fs::create_directories(folder);
  write_file(partial, text);
  fs::rename(partial, path);
  return path;
}

}  // namespace

std::vector<std::string> names_of_shipped_sets() {
  std::vector<std::string> names;
  for (const fs::path& file : paths_matching(shipped_sets_folder(), "*.supp")) names.push_back(file.stem());
  return names;
}

bool is_shipped_set(const std::string& file_or_name) {
  return !contains(file_or_name, "/") && !is_file(file_or_name) &&
         is_file(shipped_sets_folder() / (file_or_name + ".supp"));
}

Suppressions prepare_suppressions(const EnvironmentRequest& request,
                                  const fs::path& folder_for_merged_files) {
  Suppressions suppressions;
  std::set<std::string> seen;
  for (const SuppressionSource& source : suppression_sources(request)) {
    if (!suppressions.sources.insert(source.path).second) continue;
    for (SuppressionRule& rule : parse_suppressions(read_suppression_source(source), source.path)) {
      if (!seen.insert(rule.rule).second) continue;
      rule.shipped = source.shipped;
      if (const auto warning = lint_rule(rule)) suppressions.warnings.push_back(*warning);
      suppressions.rules.push_back(std::move(rule));
    }
  }
  for (const Tool tool : sanitizer_tools) {
    const std::string text = suppression_file_for(tool, suppressions.rules);
    if (!text.empty())
      suppressions.merged_files[tool] = store_merged_file(folder_for_merged_files, tool, text);
  }
  return suppressions;
}

}  // namespace sanrun
