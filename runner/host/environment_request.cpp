#include "host/environment_request.hpp"

#include "host/loader_variables.hpp"
#include "host/rocm_tree.hpp"
#include "host/symbolizer.hpp"
#include "os/paths.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace sanrun {

Environment user_variables(const EnvironmentRequest& request) {
  Environment variables = request.overrides;
  variables.insert(request.inherited.begin(), request.inherited.end());
  return variables;
}

std::optional<std::filesystem::path> rocm_tree(const EnvironmentRequest& request) {
  const std::optional<RocmTree> tree = named_rocm_tree(request);
  return tree ? std::optional(tree->path) : std::nullopt;
}

Environment portable_overrides(const EnvironmentRequest& request) {
  const Environment variables = user_variables(request);
  Environment portable = request.overrides;
  for (const auto& [tool, options] : user_options(request)) {
    if (!options.items().empty()) portable[options_variable(tool)] = options.text();
    const std::string symbolizer = symbolizer_variable(tool);
    if (const auto path = value_of(variables, symbolizer)) portable[symbolizer] = absolute_path(*path);
  }
  if (const auto mode = value_of(variables, "HSA_XNACK")) portable["HSA_XNACK"] = *mode;
  if (const auto path = value_of(variables, "ASAN_RUNTIME_PATH")) {
    portable["ASAN_RUNTIME_PATH"] = absolute_path(*path);
  }
  LoaderVariables loader(variables);
  std::vector<std::string> preloads;
  for (const auto& library : preloaded_libraries(variables))
    preloads.push_back(loader.preload_entry(library));
  if (!preloads.empty()) portable["LD_PRELOAD"] = join(preloads, ":");
  if (!loader.folders().empty()) portable["LD_LIBRARY_PATH"] = loader.library_path();
  return portable;
}

bool steers_tests(std::string_view name, std::string_view value) {
  static const Regex steering(
      R"(\A((HSA|HIP|ROCR|AMDGPU)_\w+|\w+_VISIBLE_DEVICES|\w+SAN_(OPTIONS|SYMBOLIZER_PATH|RUNTIME_PATH))"
      R"(|AMD_(SERIALIZE_\w+|LOG_LEVEL|DIRECT_DISPATCH)|GPU_(DEVICE_ORDINAL|MAX_HW_QUEUES)|ROCM_PATH)"
      R"(|CUDA_(DEVICE_ORDER|LAUNCH_BLOCKING|MODULE_LOADING)|LD_PRELOAD|LD_LIBRARY_PATH|SANRUN_SYSROOT)\z)");
  // A project may name its own variables with one of those prefixes.
  static const Regex secret(
      "(?i)TOKEN|SECRET|(?<!BY)PASS|PWD|CRED|AUTH|KEY|LOGIN|COOKIE|_(PAT|PW|PSW|PIN)(_|\\z)");
  // A URL with a user or a query, "me:word@host", or a field of a connection string.
  static const Regex holds_secret(
      R"((?i)://.*[@?]|\A[^/:=]+:[^/].*@|(TOKEN|SECRET|PASS(WORD|WD)?|PWD|KEY)["']?\s*(=|:(?!/))|BEARER\s)");
  return steering.found_in(name) && !secret.found_in(name) && !holds_secret.found_in(value);
}

Environment steering_variables(Environment environment) {
  std::erase_if(environment,
                [](const auto& variable) { return !steers_tests(variable.first, variable.second); });
  return environment;
}

}  // namespace sanrun
