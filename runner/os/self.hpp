// Sanrun's own process: how it was started, its limits, which its children inherit, and becoming another
// program.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "model/environment.hpp"

namespace sanrun {

Environment inherited_environment();

// With the program's name first.
std::vector<std::string> own_arguments();

// The folder above bin/, which also holds lib/sanrun and share/sanrun, in a build tree as when installed.
std::filesystem::path installation_root();

// How a shell can start this sanrun again: by its bare name if it was started so, else by its path.
std::string own_command();

// `words` starts with the program's name. Throws std::system_error if it cannot start.
[[noreturn]] void replace_process(const std::filesystem::path& program, std::vector<std::string> words,
                                  const Environment& environment);

// The tighter of `ulimit -v` and `ulimit -d`, in bytes. The largest number if there is none.
std::uint64_t address_space_limit();

// Each running test takes a few descriptors. Programs that sanrun starts must get the user's limit back.
void raise_open_files_limit();
void restore_open_files_limit();

}  // namespace sanrun
