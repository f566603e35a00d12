// Finds the lines of source around a place, where this machine has them.
#pragma once

#include <filesystem>

#include "model/source.hpp"

namespace sanrun {

// A relative path is tried from the folders above `program`, and then the working directory. One from another
// machine is tried by its last parts, but never by the file's name alone. Empty if there is no such file.
SourceLines find_source_lines(const SourcePlace& place, const std::filesystem::path& program);

}  // namespace sanrun
