#include "host/environment_request.hpp"

#include <fmt/core.h>

#include "host/loader_variables.hpp"
#include "host/symbolizer.hpp"
#include "host/user_options.hpp"
#include "model/error.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"

namespace sanrun {

Environment user_variables(const EnvironmentRequest& request) {
  Environment variables = request.overrides;
  variables.insert(request.inherited.begin(), request.inherited.end());
  return variables;
}

std::optional<std::filesystem::path> rocm_tree(const EnvironmentRequest& request) {
  if (request.rocm) {
    if (is_folder(*request.rocm)) return absolute_path(*request.rocm);
    throw UsageError(fmt::format("--rocm {}: no such folder; name the one that holds ROCm's bin and lib",
                                 request.rocm->string()));
  }
  const Environment variables = user_variables(request);
  if (const auto bin = value_of(variables, "THEROCK_BIN_DIR"); bin && is_folder(*bin)) {
    return absolute_path(*bin).parent_path();
  }
  if (const auto root = value_of(variables, "ROCM_PATH"); root && is_folder(*root))
    return absolute_path(*root);
  return std::nullopt;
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

}  // namespace sanrun
