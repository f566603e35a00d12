// A GPU that tests can be given.
#pragma once

#include <cstdint>
#include <string>

namespace sanrun {

enum class GpuVendor : std::uint8_t { amd, nvidia };

enum class DeviceLeaks : std::uint8_t { off, warn, fail };

struct Device {
  GpuVendor vendor = GpuVendor::amd;
  std::uint32_t index = 0;  // as ROCR_VISIBLE_DEVICES numbers it, or for NVIDIA CUDA_VISIBLE_DEVICES
  std::string arch;         // such as "gfx90a"; empty if unknown
  std::string name;
  std::string uuid;  // empty if it has none
  std::uint64_t memory_bytes = 0;
  std::string selector;    // what names it in the visibility variable, where its index will not do
  std::uint32_t node = 0;  // AMD: the "node-N" of the runtime's fault messages
  bool has_svm = false;    // AMD: the driver offers shared virtual memory, which XNACK needs
  bool operator==(const Device&) const = default;
};

}  // namespace sanrun
