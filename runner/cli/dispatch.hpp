// Parses the command line, runs the command, and turns errors into one message and an exit code.
#pragma once

#include <string>
#include <vector>

namespace sanrun {

int dispatch(const std::vector<std::string>& words);

}  // namespace sanrun
