// What the running sanrun process knows about itself.
#pragma once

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

}  // namespace sanrun
