// Finds the framework's frame from which tests are run: the deepest one that is on the stack, in the same
// call, both when a test's start is logged and when its end is.
#pragma once

#include <cstdint>

namespace sanrun::probe {

void load_unwinder();
void note_stack_at_test_start();
// That frame's lowest address, or 0 if it is not known. Call it at the test's end.
std::uintptr_t frame_around_test();

}  // namespace sanrun::probe
