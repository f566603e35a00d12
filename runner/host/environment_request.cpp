#include "host/environment_request.hpp"

#include "host/loader_variables.hpp"
#include "host/rocm_search.hpp"
#include "host/symbolizer.hpp"
#include "host/user_options.hpp"
#include "os/paths.hpp"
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

}  // namespace sanrun
