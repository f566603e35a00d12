// What sanrun's commands need of the system beyond standard C++, for their own process.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/environment.hpp"

namespace sanrun {

// First of all. Closed standard streams and a limit on file sizes then make writes fail, and no worse.
void prepare_own_process();

bool is_stdout_a_file();

// Why the last call to the system or the C library failed.
std::string last_error_text();

[[noreturn]] void replace_process_with_shell(const std::string& script, const Environment& environment);

// A command that runs `words` in `folder`, with its stdout in `file`.
std::vector<std::string> redirected_command(const std::vector<std::string>& words,
                                            const std::filesystem::path& folder,
                                            const std::filesystem::path& file);

}  // namespace sanrun
