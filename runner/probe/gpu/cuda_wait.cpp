// Waits for the devices through CUDA's driver. That also serves a statically linked runtime, leaves the
// runtime's last error alone, and can ask for a context without making one.
#include <dlfcn.h>
#include <link.h>

#include "probe/gpu/calls.hpp"
#include "probe/plain.hpp"

namespace sanrun::probe {
namespace {

void* loaded_driver() {
  static void* driver = nullptr;
  const auto is_driver = [](dl_phdr_info* module, std::size_t, void*) {
    return holds(module->dlpi_name, "libcuda.so") ? 1 : 0;
  };
  if (driver == nullptr && dl_iterate_phdr(is_driver, nullptr) != 0) {
    driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  }
  return driver;
}

template <typename... Arguments>
int call_driver(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(loaded_driver(), name))(arguments...);
}

int synchronize_primary_context(int device, const void* already_done) {
  unsigned flags = 0;
  int is_active = 0;
  void* context = nullptr;
  if (call_driver("cuDevicePrimaryCtxGetState", device, &flags, &is_active) != 0 || is_active == 0 ||
      call_driver("cuDevicePrimaryCtxRetain", &context, device) != 0) {
    return 0;
  }
  int code = 0;
  if (context != already_done && call_driver("cuCtxPushCurrent_v2", context) == 0) {
    code = call_driver("cuCtxSynchronize");
    call_driver("cuCtxPopCurrent_v2", &context);
  }
  call_driver("cuDevicePrimaryCtxRelease_v2", device);
  return code;
}

}  // namespace

DeviceError synchronize_used_devices() {
  constexpr int context_is_destroyed = 709;  // after a reset
  DeviceError error;
  int count = 0;
  if (loaded_driver() == nullptr || call_driver("cuDeviceGetCount", &count) != 0) return error;
  void* current = nullptr;
  if (call_driver("cuCtxGetCurrent", &current) == 0 && current != nullptr) {
    error.code = call_driver("cuCtxSynchronize");
    if (error.code == context_is_destroyed) error.code = 0;
  }
  for (int device = 0; device < count && error.code == 0; ++device) {
    error.code = synchronize_primary_context(device, current);
  }
  if (error.code != 0) call_driver("cuGetErrorString", error.code, &error.text);
  if (error.text == nullptr) error.text = "";
  return error;
}

}  // namespace sanrun::probe
