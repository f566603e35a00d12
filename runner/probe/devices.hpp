// What the probe does about GPUs. It is built three times: for no GPU runtime, for HIP and for CUDA.
// A process gets a runtime's wrappers only if it links that runtime, so they never pose as one.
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
