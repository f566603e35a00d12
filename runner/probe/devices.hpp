// What the probe does about GPUs. Only a process that links a runtime gets wrappers that anyone can find.
// In any other they serve the plugins that were linked against one, and never pose as that runtime.
#pragma once

#include "probe/protocol.hpp"

namespace sanrun::probe {

// True if allocations are followed.
bool start_following_devices();

// Lets the work that is still on the GPU finish, if the process has used one. False the first time that
// this shows a fault, which has then been reported.
bool wait_for_devices();

// Tells the runner what has been allocated and not yet released.
void report_device_objects(CheckKind kind);

}  // namespace sanrun::probe
