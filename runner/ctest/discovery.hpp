// As CTest lists its tests, it may start binaries to discover theirs. They need the libraries that sanrun
// would give them, such as a shared sanitizer runtime.
#pragma once

#include <string_view>

#include "model/environment.hpp"

namespace sanrun {

// Extends LD_LIBRARY_PATH for a binary that CTest's output shows could not load. False if nothing was added.
// Throws MachineError if that binary cannot start here.
bool add_libraries_for_discovery(std::string_view ctest_output, Environment& variables);

}  // namespace sanrun
