#include "cli/shell_environment.hpp"

#include <spdlog/spdlog.h>

#include "model/error.hpp"
#include "os/paths.hpp"

namespace sanrun {
namespace {

Suppressions suppressions_in_cache(const EnvironmentRequest& request) {
  try {
    return prepare_suppressions(request, cache_folder(request.inherited) / "suppressions");
  } catch (const std::system_error& error) {
    throw MachineError(std::string(error.what()) + "; set XDG_CACHE_HOME to a writable folder");
  }
}

}  // namespace

std::filesystem::path cache_folder(const Environment& variables) {
  const std::filesystem::path home = value_of(variables, "HOME").value_or(".");
  return absolute_path(value_of(variables, "XDG_CACHE_HOME").value_or(home / ".cache")) / "sanrun";
}

TestEnvironment prepare_shell_environment(const std::filesystem::path& binary,
                                          const EnvironmentRequest& request) {
  const Suppressions suppressions = suppressions_in_cache(request);
  TestEnvironment environment = prepare_environment(binary, request, suppressions);
  for (const std::string& warning : suppressions.warnings) spdlog::warn(warning);
  for (const Advice& warning : environment.warnings) spdlog::warn(warning.message());
  return environment;
}

}  // namespace sanrun
