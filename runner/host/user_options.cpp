#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>

#include "host/environment_request.hpp"
#include "model/error.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t included_bytes_limit = 32768;  // the runtimes' own
constexpr int included_files_limit = 64;

bool is_path_option(const Option& option) {
  if (option.value.empty()) return false;
  if (option.key == "log_path") return option.value != "stderr" && option.value != "stdout";
  if (option.key == "external_symbolizer_path") return contains(option.value, "/");
  return option.key == "suppressions" || option.key == "coverage_dir" || option.key.starts_with("include");
}

std::string read_included_options(const std::string& path, const std::string& origin) {
  try {
    std::string text = read_file(path, included_bytes_limit + 1);
    if (text.size() <= included_bytes_limit) return text;
  } catch (const std::system_error& error) {
    throw UsageError(fmt::format("{}: {}; mend or remove the include", origin, error.what()));
  }
  throw UsageError(
      fmt::format("{}: the included file {} is over 32 KiB; is it the right file?", origin, path));
}

class OptionGatherer {
 public:
  OptionGatherer(std::string_view binary_name, Tool tool)
      : binary_name_(binary_name), variable_(options_variable(tool)) {}

  Options gather(const Environment& environment) && {
    add(value_of(environment, variable_).value_or(""), variable_);
    return std::move(options_);
  }

 private:
  // NOLINTBEGIN(misc-no-recursion): includes nest, up to included_files_limit
  void add(std::string_view text, const std::string& origin) {
    const Options parsed(text, origin);
    for (Option option : parsed.items()) {
      if (is_path_option(option)) option.value = absolute_path(option.value);
      if (option.key == "include" || option.key == "include_if_exists") {
        include(option, origin);
      } else {
        options_.set(option.key, option.value);
      }
    }
  }

  void include(const Option& option, const std::string& origin) {
    if (binary_name_.empty() && contains(option.value, "%b")) {
      options_.append(option);
      return;
    }
    const std::string path = boost::replace_all_copy(option.value, "%b", binary_name_);
    if (option.key == "include_if_exists" && !is_file(path)) return;
    if (++files_ > included_files_limit) {
      throw UsageError(
          fmt::format("{}: over {} includes; does a file include itself?", origin, included_files_limit));
    }
    add(without_bom(read_included_options(path, origin)), fmt::format("{} (in {})", variable_, path));
  }
  // NOLINTEND(misc-no-recursion)

  std::string binary_name_;
  std::string variable_;
  Options options_;
  int files_ = 0;
};

// An inherited LSAN_OPTIONS is read after ASAN_OPTIONS, and must not undo what --env put there.
void erase_from_later_variables(OptionsByTool& options, Tool tool, const std::string& key) {
  if (key == "suppressions" || key == "halt_on_error" || key.starts_with("include")) return;
  for (const Tool later : variables_read_by(tool, false)) {
    if (later != tool) options[later].erase(key);
  }
  if (tool == Tool::lsan) options[Tool::ubsan].erase(key);
}

}  // namespace

OptionsByTool user_options(const EnvironmentRequest& request, std::string_view binary_name) {
  OptionsByTool merged;
  OptionsByTool overrides;
  for (const Tool tool : sanitizer_tools) {
    merged[tool] = OptionGatherer(binary_name, tool).gather(request.inherited);
    overrides[tool] = OptionGatherer(binary_name, tool).gather(request.overrides);
  }
  for (const auto& [tool, options] : overrides) {
    for (const Option& option : options.items()) erase_from_later_variables(merged, tool, option.key);
  }
  for (const auto& [tool, options] : overrides) {
    for (const Option& option : options.items()) {
      if (!option.key.starts_with("include")) merged[tool].erase(option.key);
      merged[tool].append(option);
    }
  }
  return merged;
}

}  // namespace sanrun
