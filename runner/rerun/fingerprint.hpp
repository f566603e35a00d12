// Tells whether a program is the one that an earlier run had.
#pragma once

#include <filesystem>
#include <string>

namespace sanrun {

// From its build id, or else from all its bytes. Empty if it cannot be read.
std::string fingerprint_of(const std::filesystem::path& program);

}  // namespace sanrun
