#include "doctor/shown_settings.hpp"

#include <fmt/core.h>

#include "host/environment_request.hpp"
#include "host/rocm_tree.hpp"
#include "options/options.hpp"

namespace sanrun {
namespace {

ShownSetting rocm_setting(std::string name, const std::optional<RocmTree>& tree) {
  return {std::move(name), tree ? tree->path.string() : "none", tree ? tree->origin : "default"};
}

void add_options(std::vector<ShownSetting>& settings, const EnvironmentRequest& request,
                 const Target& target) {
  const BinaryInfo& binary = target.environment.binary;
  if (!binary.main_tool()) return;
  const std::string file = binary.path.filename();
  OptionsByTool users = user_options(request, file);
  OptionsByTool flagged = user_options({.overrides = request.overrides}, file);
  for (const Tool tool : variables_read_by(*binary.main_tool(), binary.has_gcc_runtime)) {
    const std::string variable = options_variable(tool);
    const Options settled(value_of(target.environment.variables, variable).value_or(""), variable);
    Options by_flag;
    Options by_environment;
    Options by_sanrun;
    for (const Option& option : settled.items()) {
      Options& by_user = flagged[tool].get(option.key) ? by_flag : by_environment;
      (users[tool].get(option.key) == option.value ? by_user : by_sanrun).append(option);
    }
    for (const auto& [origin, options] :
         {std::pair("--env", &by_flag), {"environment", &by_environment}, {"sanrun", &by_sanrun}}) {
      if (!options->items().empty())
        settings.push_back({fmt::format("{} for {}", variable, target.name), options->text(), origin});
    }
  }
}

}  // namespace

std::vector<ShownSetting> settings_of(const EnvironmentRequest& request, const std::vector<Target>& targets) {
  std::vector<ShownSetting> settings;
  const std::optional<RocmTree> tree = targets.empty() ? find_rocm_tree(request) : named_rocm_tree(request);
  if (tree || targets.empty()) settings.push_back(rocm_setting("ROCm tree", tree));
  for (const std::string& name : request.suppressions)
    settings.push_back({"suppressions", name, "--suppressions"});
  for (const auto& [tool, options] : user_options(request)) {
    if (const auto file = options.get("suppressions"))
      settings.push_back({"suppressions", *file, options_variable(tool)});
  }
  const Environment users = user_variables(request);
  for (const auto& [name, value] : users) {
    const bool is_flagged = request.overrides.contains(name);
    if (is_options_variable(name) ? targets.empty() && !value.empty()
                                  : is_flagged || steers_tests(name, value)) {
      settings.push_back({name, value, is_flagged ? "--env" : "environment"});
    }
  }
  for (const Target& target : targets) {
    if (!tree) settings.push_back(rocm_setting("ROCm tree for " + target.name, target.environment.rocm));
    for (const auto& [name, value] : target.environment.changed) {
      if (is_options_variable(name) || value_of(users, name).value_or("") == value) continue;
      settings.push_back({fmt::format("{} for {}", name, target.name), value, "sanrun"});
    }
    add_options(settings, request, target);
  }
  return settings;
}

}  // namespace sanrun
