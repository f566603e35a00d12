// Waits for the devices through HIP.
#include <pthread.h>

#include "probe/gpu/calls.hpp"
#include "probe/next.hpp"

namespace sanrun::probe {
namespace {

void* synchronize_hip_devices(void* result) {
  static constinit Next<const char*(int)> error_string{"hipGetErrorString"};
  auto& error = *static_cast<DeviceError*>(result);
  int selected = current_device();
  for (int device = 0; device < 64 && error.code == 0; ++device) {
    if (((used_devices() >> static_cast<unsigned>(device)) & 1U) == 0) continue;
    if (device != selected && SANRUN_REAL(hipSetDevice)(device) == 0) selected = device;
    error.code = SANRUN_REAL(hipDeviceSynchronize)();
  }
  if (selected != current_device()) SANRUN_REAL(hipSetDevice)(current_device());
  if (error.code != 0) error.text = error_string()(error.code);
  return nullptr;
}

}  // namespace

DeviceError synchronize_used_devices() {
  DeviceError error;
  if (used_devices() == 0) return error;
  // Before ROCm 7 every call overwrites its thread's last error, which the test's code may still ask for.
  if (SANRUN_REAL(hipPeekAtLastError)() == 0) {
    synchronize_hip_devices(&error);
  } else if (pthread_t thread{}; pthread_create(&thread, nullptr, synchronize_hip_devices, &error) == 0) {
    pthread_join(thread, nullptr);
  }
  return error;
}

}  // namespace sanrun::probe
