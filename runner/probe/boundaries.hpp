// Follows GoogleTest's event stream, which it writes on the tests' own thread at each start and end.
#pragma once

#include <string_view>

namespace sanrun::probe {

// GoogleTest is about to select the tests, from the frame in which it will run them.
void on_selection(const void* frame);
void on_event(std::string_view line);

bool tests_are_running();

}  // namespace sanrun::probe
