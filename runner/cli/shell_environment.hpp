// The environment that `env` and `exec` hand on. It is used after sanrun has gone, so its files must stay.
#pragma once

#include <filesystem>

#include "host/test_environment.hpp"

namespace sanrun {

std::filesystem::path cache_folder(const Environment& variables);

// Logs the warnings, and keeps the merged suppressions in the user's cache folder.
TestEnvironment prepare_shell_environment(const std::filesystem::path& binary,
                                          const EnvironmentRequest& request);

}  // namespace sanrun
