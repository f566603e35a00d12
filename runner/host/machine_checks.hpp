// The kernel's settings and the limits that break sanitizers. No process is started.
#pragma once

#include <vector>

#include "host/check.hpp"
#include "host/test_environment.hpp"

namespace sanrun {

// What is sure to stop one of `binaries` is an error. With none, whatever may stop a sanitizer is a warning.
// `may_guess` also warns of a runtime whose age is unknown, though many healthy machines have one.
std::vector<Check> check_machine(const Environment& variables,
                                 const std::vector<const TestEnvironment*>& binaries, bool may_guess = true);

// The same for a run: only what is known to harm this binary.
std::vector<Advice> machine_warnings(const TestEnvironment& environment);

}  // namespace sanrun
