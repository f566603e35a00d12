// Asking another program a question. Not for use while an EventLoop exists.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "model/environment.hpp"
#include "model/outcome.hpp"

namespace sanrun {

struct CommandResult {
  Ending ending;
  std::string output;  // the first 64 KiB of stdout and stderr
};

// Kills the command and its group at `limit`. Throws std::system_error if it cannot start.
CommandResult run_short_command(const std::vector<std::string>& words, const Environment& environment,
                                std::chrono::milliseconds limit);

}  // namespace sanrun
