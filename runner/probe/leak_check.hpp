// Leak checks: between tests on a time budget, as the process dies, and at its end. The probe makes the
// last one in LeakSanitizer's place, so that it can prove that it ran and say whose the objects are.
#pragma once

#include <cstdint>

#include "probe/protocol.hpp"

namespace sanrun::probe {

// False if the host's check was asked for and cannot be made.
bool start_leak_checks();
// On the host.
bool checks_leaks();

// Call on the thread that runs the tests, from the frame above all of them if that is known.
void mark_test_thread(const void* frame);
// Tests have also run below this address.
void raise_tests_frame(std::uintptr_t frame);
bool on_test_thread();

// Frames that a longjmp has left stay on ASan's fake stack, where their pointers hide leaks. Call once main
// has returned.
void sweep_fake_stack();

bool boundary_check_is_due();
void check_leaks(CheckKind kind);

}  // namespace sanrun::probe
