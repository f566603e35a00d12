#include "app/shell_environment.hpp"

#include <spdlog/spdlog.h>

#include "app/commands.hpp"
#include "model/error.hpp"
#include "os/paths.hpp"
#include "os/self.hpp"

namespace sanrun {
namespace {

Suppressions suppressions_in_cache(const EnvironmentRequest& request) {
  try {
    return prepare_suppressions(request, cache_folder(request.inherited) / "suppressions");
  } catch (const std::system_error& error) {
    throw MachineError(std::string(error.what()) + "; set XDG_CACHE_HOME to a writable folder");
  }
}

// Logs the warnings.
TestEnvironment prepare_shell_environment(const std::filesystem::path& binary,
                                          const EnvironmentRequest& request) {
  const Suppressions suppressions = suppressions_in_cache(request);
  TestEnvironment environment = prepare_environment(binary, request, suppressions);
  for (const std::string& warning : suppressions.warnings) spdlog::warn(warning);
  for (const Advice& warning : environment.warnings) spdlog::warn(warning.message());
  return environment;
}

}  // namespace

std::filesystem::path cache_folder(const Environment& variables) {
  const std::filesystem::path home = value_of(variables, "HOME").value_or(".");
  return absolute_path(value_of(variables, "XDG_CACHE_HOME").value_or(home / ".cache")) / "sanrun";
}

Environment environment_for_shell(const Settings& settings) {
  return prepare_shell_environment(settings.text(setting::env_binary), settings.environment()).changed;
}

int exec_in_environment(const Settings& settings) {
  const std::vector<std::string>& words = settings.arguments;
  if (words.empty()) throw UsageError("no command given; write sanrun exec -- COMMAND...");
  const EnvironmentRequest request = settings.environment();
  const auto program = find_program(words.front(), user_variables(request));
  if (!program)
    throw UsageError(
        fmt::format("{0}: not found on PATH; for a file in this folder, write ./{0}", words.front()));
  require_executable(*program);
  replace_process(
      *program, words,
      prepare_shell_environment(settings.given(setting::exec_for).value_or(*program), request).variables);
}

}  // namespace sanrun
