// Waits for the devices through HIP.
#include <pthread.h>

#include <cstdint>

#include "probe/gpu/calls.hpp"
#include "probe/gpu/wait.hpp"

namespace sanrun::probe {
namespace {

// Nearly every call of HIP opens the GPUs. The layer below it refuses this question until they are open.
bool has_opened_gpus() {
  constexpr int major_version = 0;
  std::uint16_t version = 0;
  const int result = SANRUN_REAL(hsa_system_get_info)(major_version, &version);
  return result == RuntimeCall::not_supported ? has_made_object() : result == 0;
}

void* synchronize_visible_devices(void* result) {
  int& code = *static_cast<int*>(result);
  int count = 0;
  int selected = 0;
  code = SANRUN_REAL(hipDeviceSynchronize)();
  if (code != 0 || SANRUN_REAL(hipGetDeviceCount)(&count) != 0 || count < 2 ||
      SANRUN_REAL(hipGetDevice)(&selected) != 0) {
    return nullptr;
  }
  for (int device = 0; device < count && code == 0; ++device) {
    if (device != selected && SANRUN_REAL(hipSetDevice)(device) == 0)
      code = SANRUN_REAL(hipDeviceSynchronize)();
  }
  SANRUN_REAL(hipSetDevice)(selected);
  return nullptr;
}

}  // namespace

DeviceError synchronize_hip_devices() {
  constexpr int no_device = 100;
  constexpr int invalid_device = 101;  // what HIP says where it could not start
  if (!has_opened_gpus()) return {};
  int code = 0;
  // Before ROCm 7 every call overwrites its thread's last error, which the test's code may still ask for.
  if (SANRUN_REAL(hipPeekAtLastError)() == 0) {
    synchronize_visible_devices(&code);
  } else if (pthread_t thread{}; pthread_create(&thread, nullptr, synchronize_visible_devices, &code) == 0) {
    pthread_join(thread, nullptr);
  }
  if (code == 0 || code == no_device || code == invalid_device) return {};
  const auto error_string = reinterpret_cast<const char* (*)(int)>(SANRUN_REAL(hipGetErrorString).address());
  return {code, error_string != nullptr ? error_string(code) : ""};
}

}  // namespace sanrun::probe
