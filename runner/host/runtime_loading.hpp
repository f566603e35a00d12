// Makes the loader give a binary its libraries and exactly one sanitizer runtime, early enough.
#pragma once

#include <filesystem>

#include "host/test_environment.hpp"

namespace sanrun {

// Reads the binary into `environment.binary`, infers `environment.rocm` if that is unset, and sets
// LD_LIBRARY_PATH and LD_PRELOAD. Throws MachineError if the binary could not start.
void arrange_loading(TestEnvironment& environment, const std::filesystem::path& binary);

}  // namespace sanrun
