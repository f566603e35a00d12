// The environment that the test's children inherit. It is edited in place, with no allocation.
#pragma once

#include <cstdint>
#include <string_view>

namespace sanrun::probe {

char** find_variable(std::string_view name);

// Takes the probe out of the environment, and sends children's reports to files named after the phase.
void install_child_variables();
void stamp_child_variables(std::uint32_t phase);

// A death test matches on its child's stderr, so the reports must go there.
void install_death_test_variables();
// What the test binary itself needs in order to start again.
void install_reexec_variables();

}  // namespace sanrun::probe
