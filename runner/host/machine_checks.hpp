// The kernel's settings and the limits that break sanitizers. No process is started.
#pragma once

#include <string>
#include <vector>

#include "host/check.hpp"
#include "host/test_environment.hpp"

namespace sanrun {

// What is sure to stop one of `binaries` is an error. With none, whatever may stop a sanitizer is a warning.
std::vector<Check> check_machine(const Environment& variables,
                                 const std::vector<const TestEnvironment*>& binaries);

// The same for a run: only what is known to harm this binary, each with its remedy.
std::vector<std::string> cheap_warnings(const TestEnvironment& environment);

}  // namespace sanrun
