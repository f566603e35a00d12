// Which phase made each live heap object. Objects from the start-up are not stored, and freed ones are
// dropped, so the table is only as large as what the tests keep.
#pragma once

#include <cstdint>

namespace sanrun::probe {

bool start_tagging();
// For the one that runs the tests. Only the first call counts.
void tag_quickly_on_this_thread();
void set_phase(std::uint32_t phase, bool is_test);
std::uint32_t current_phase();

// 0 for an object from the start-up.
std::uint64_t phase_of(std::uintptr_t address);

// Between tests the newest objects are kept reachable: they are the framework's own messages, whose
// pointers lie in the part of the stack that a leak check hides. This lets them go.
void forget_newest_objects();

// A thread that did not come along through fork may have held a lock.
void unlock_tags_in_child();

}  // namespace sanrun::probe
