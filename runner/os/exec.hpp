// Becoming another program.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/environment.hpp"

namespace sanrun {

// `words` starts with the program's name. Throws std::system_error if it cannot start.
[[noreturn]] void replace_process(const std::filesystem::path& program, std::vector<std::string> words,
                                  const Environment& environment);

}  // namespace sanrun
