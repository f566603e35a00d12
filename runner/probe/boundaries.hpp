// What the probe does at each start and end, which the framework announces on the tests' own thread.
#pragma once

#include <string_view>

#include "probe/protocol.hpp"

namespace sanrun::probe {

// GoogleTest is about to select the tests, from the frame in which it will run them.
void on_selection(const void* frame);
void on_gtest_event(std::string_view line);
void on_event(Boundary boundary, std::string_view line);
// Once the runner has been told.
void begin_next_phase(bool is_test);

bool tests_are_running();

}  // namespace sanrun::probe
