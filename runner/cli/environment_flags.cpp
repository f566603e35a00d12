#include "cli/environment_flags.hpp"

#include <fmt/core.h>

#include "host/suppression_setup.hpp"
#include "model/error.hpp"
#include "options/options.hpp"
#include "os/paths.hpp"
#include "os/self.hpp"
#include "suite/plan.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace sanrun {

void EnvironmentFlags::declare(Flags& flags) {
  flags.repeated("--suppressions", "FILE|NAME", suppressions,
                 "A suppression file of any sanitizer, or a shipped set: rocm-runtime, cuda-runtime");
  flags.repeated("--env", "NAME=VALUE", assignments,
                 "Set a variable for the tests; sanitizer options merge key by key");
  flags.value("--rocm", "DIR", rocm, "The ROCm tree (default: from THEROCK_BIN_DIR or ROCM_PATH)");
}

void EnvironmentFlags::adopt(const Plan& plan) {
  plan.give("suppressions", suppressions);
  if (!rocm_tree(request())) plan.give("rocm", rocm);
}

EnvironmentRequest EnvironmentFlags::request() const {
  static const Regex starts_with_name(R"(\A[A-Za-z_]\w*=)");
  EnvironmentRequest request{
      .inherited = inherited.value_or(inherited_environment()), .rocm = rocm, .suppressions = suppressions};
  for (std::string_view assignment : assignments) {
    if (!starts_with_name.found_in(assignment)) {
      throw UsageError(fmt::format("--env {}: expected NAME=VALUE, such as OMP_NUM_THREADS=4", assignment));
    }
    const std::string name(take_until(assignment, '='));
    std::string& value = request.overrides[name];
    value =
        is_options_variable(name) && !value.empty() ? fmt::format("{}:{}", value, assignment) : assignment;
  }
  return request;
}

std::vector<std::string> EnvironmentFlags::as_words() const {
  const EnvironmentRequest asked = request();
  std::vector<std::string> words;
  if (const auto tree = rocm_tree(asked)) words.insert(words.end(), {"--rocm", *tree});
  for (const std::string& name : suppressions) {
    words.insert(words.end(), {"--suppressions", is_shipped_set(name) ? name : absolute_path(name).string()});
  }
  for (const auto& [name, value] : portable_overrides(asked)) {
    words.insert(words.end(), {"--env", fmt::format("{}={}", name, value)});
  }
  return words;
}

std::vector<std::string> EnvironmentFlags::around(const std::vector<std::string>& command,
                                                  std::set<std::string> variables) const {
  const Environment own = inherited_environment();
  Environment kept = portable_overrides({.inherited = own});
  for (const char* name : {"THEROCK_BIN_DIR", "ROCM_PATH"}) {
    if (own.contains(name)) variables.insert(name);
  }
  std::vector<std::string> words{"env", "-C", std::filesystem::current_path()};
  for (const std::string& name : variables) {
    if (const auto value = own.find(name); value != own.end()) {
      kept.insert_or_assign(name, value->second);
    } else {
      words.insert(words.end(), {"-u", name});
    }
  }
  for (const auto& [name, value] : kept) words.push_back(fmt::format("{}={}", name, value));
  words.insert(words.end(), command.begin(), command.end());
  if (rocm) words.insert(words.end(), {"--rocm", *rocm});
  for (const std::string& name : suppressions) words.insert(words.end(), {"--suppressions", name});
  for (const std::string& assignment : assignments) words.insert(words.end(), {"--env", assignment});
  return words;
}

}  // namespace sanrun
