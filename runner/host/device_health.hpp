// The child process that tells whether a GPU works: it allocates, copies there and back, and compares.
// It exits with a health_exit code, and unless that is `healthy` prints one line on stdout. Any other ending,
// a hang too, means a sick device. The caller enforces the time limit.
#pragma once

#include <string>
#include <vector>

#include "checkers/protocol.hpp"
#include "host/test_environment.hpp"
#include "model/device.hpp"
#include "os/commands.hpp"

namespace sanrun {

// Checks the first device that its environment shows, with the runtime that the loader finds by name.
std::vector<std::string> health_command(GpuVendor vendor);

// The check of `device` with the very GPU runtime that the binary loads, which may be instrumented.
ExternalCommand health_check(const TestEnvironment& environment, const Device& device);

}  // namespace sanrun
