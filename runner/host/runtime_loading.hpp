// Makes the loader give a binary its libraries and exactly one sanitizer runtime, early enough.
#pragma once

#include <filesystem>
#include <optional>

#include "host/test_environment.hpp"

namespace sanrun {

// Reads the binary into `environment.binary`, and sets LD_LIBRARY_PATH and LD_PRELOAD.
// Throws MachineError if the binary could not start.
void arrange_loading(TestEnvironment& environment, const std::filesystem::path& binary,
                     const std::optional<std::filesystem::path>& rocm);

}  // namespace sanrun
