// All that differs between GPU vendors. Another one takes a value of GpuVendor, a row here, a device reader,
// and its calls in the probe and the health check.
#pragma once

#include <array>
#include <string_view>

#include "gpu/device_readers.hpp"

namespace sanrun {

struct VendorTraits {
  GpuVendor vendor;
  std::string_view name;
  std::string_view api;              // in lower case, it names the probe and the health check's mode
  std::string_view runtime_library;  // whose calls the probe follows
  std::string_view driver_library;   // the layer below that
  std::string_view health_library;   // the one of those that the health check loads
  std::string_view code_section;
  std::string_view control_file;
  std::string_view monitor;  // the program that shows a GPU's users and errors
  std::string_view visibility_variable;
  std::string_view later_variables;  // they index what that one leaves, and an empty one hides every device
  bool comes_in_rocm_tree = false;
  bool may_be_instrumented = false;   // its libraries, which then need the sanitizer's runtime to come first
  bool maps_into_shadow_gap = false;  // which ASan protects
  bool waits_through_driver = false;  // so its probe is of use without the shared runtime too
  FoundDevices (*find_devices)(const Environment&);
};

// In the order of GpuVendor, which is also that of preference.
inline constexpr auto gpu_vendors = std::to_array<VendorTraits>({
    {.vendor = GpuVendor::amd,
     .name = "amd",
     .api = "HIP",
     .runtime_library = "libamdhip64",
     .driver_library = "libhsa-runtime64",
     .health_library = "libamdhip64.so",
     .code_section = ".hip_fatbin",
     .control_file = "/dev/kfd",
     .monitor = "amd-smi",
     .visibility_variable = "ROCR_VISIBLE_DEVICES",
     .later_variables = "HIP_VISIBLE_DEVICES CUDA_VISIBLE_DEVICES GPU_DEVICE_ORDINAL",
     .comes_in_rocm_tree = true,
     .may_be_instrumented = true,
     .find_devices = find_amd_devices},
    {.vendor = GpuVendor::nvidia,
     .name = "nvidia",
     .api = "CUDA",
     .runtime_library = "libcudart",
     .driver_library = "libcuda",
     .health_library = "libcuda.so",
     .code_section = ".nv_fatbin",
     .control_file = "/dev/nvidiactl",
     .monitor = "nvidia-smi",
     .visibility_variable = "CUDA_VISIBLE_DEVICES",
     .maps_into_shadow_gap = true,
     .waits_through_driver = true,
     .find_devices = find_nvidia_devices},
});

inline const VendorTraits& traits_of(GpuVendor vendor) {
  return gpu_vendors.at(static_cast<std::size_t>(vendor));
}

}  // namespace sanrun
