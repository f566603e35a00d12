// What the running sanrun process knows about itself.
#pragma once

#include <filesystem>

#include "model/environment.hpp"

namespace sanrun {

Environment inherited_environment();

// The folder above bin/, which also holds lib/sanrun and share/sanrun, in a build tree as when installed.
std::filesystem::path installation_root();

}  // namespace sanrun
