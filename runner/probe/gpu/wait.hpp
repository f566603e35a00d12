// The wait for the GPUs. It knows no launch call, opens no GPU, and keeps clear of stream captures, which it
// would invalidate.
#pragma once

namespace sanrun::probe {

struct DeviceError {
  int code = 0;
  const char* text = "";
};

// Each needs its library to be loaded, and does nothing until the process has initialised that.
DeviceError synchronize_hip_devices();
DeviceError synchronize_cuda_devices();

// Call before the runtime does. It returns once no wait is under way.
void capture_begins();
// These take a call's result and return it.
int began_capture(int result, const void* stream);
int ended_capture(int result, const void* stream);
// For a stream that is destroyed, and for a reset.
void forget_capture(const void* stream);
void forget_captures();

}  // namespace sanrun::probe
