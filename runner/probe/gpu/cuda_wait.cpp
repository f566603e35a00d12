// Waits for the devices through CUDA's driver. That also serves a statically linked runtime, leaves the
// runtime's last error alone, and can ask for a context without making one.
#include "probe/gpu/calls.hpp"
#include "probe/gpu/wait.hpp"

namespace sanrun::probe {
namespace {

// No wrapper sees a static runtime's captures. The default stream tells of those on blocking streams.
int synchronize_context() {
  constexpr int other_stream_captures = 906;
  int status = 0;
  if (SANRUN_REAL(cuStreamIsCapturing)(nullptr, &status) == other_stream_captures) return 0;
  return SANRUN_REAL(cuCtxSynchronize)();
}

int synchronize_primary_context(int device, const void* already_done) {
  unsigned flags = 0;
  int is_active = 0;
  void* context = nullptr;
  if (SANRUN_REAL(cuDevicePrimaryCtxGetState)(device, &flags, &is_active) != 0 || is_active == 0 ||
      SANRUN_REAL(cuDevicePrimaryCtxRetain)(&context, device) != 0) {
    return 0;
  }
  int code = 0;
  if (context != already_done && SANRUN_REAL(cuCtxPushCurrent_v2)(context) == 0) {
    code = synchronize_context();
    SANRUN_REAL(cuCtxPopCurrent_v2)(&context);
  }
  SANRUN_REAL(cuDevicePrimaryCtxRelease_v2)(device);
  return code;
}

}  // namespace

DeviceError synchronize_cuda_devices() {
  constexpr int context_is_destroyed = 709;  // after a reset
  DeviceError error;
  int count = 0;
  if (SANRUN_REAL(cuDeviceGetCount)(&count) != 0) return error;
  void* current = nullptr;
  if (SANRUN_REAL(cuCtxGetCurrent)(&current) == 0 && current != nullptr) {
    error.code = synchronize_context();
    if (error.code == context_is_destroyed) error.code = 0;
  }
  for (int device = 0; device < count && error.code == 0; ++device) {
    error.code = synchronize_primary_context(device, current);
  }
  if (error.code != 0) SANRUN_REAL(cuGetErrorString)(error.code, &error.text);
  if (error.text == nullptr) error.text = "";
  return error;
}

}  // namespace sanrun::probe
