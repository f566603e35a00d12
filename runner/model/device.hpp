// A GPU that tests can be given.
#pragma once

#include <cstdint>
#include <string>

namespace sanrun {

enum class GpuVendor : std::uint8_t { amd, nvidia };

struct Device {
  GpuVendor vendor = GpuVendor::amd;
  std::uint32_t index = 0;  // as ROCR_VISIBLE_DEVICES numbers it, or for NVIDIA CUDA_VISIBLE_DEVICES
  std::string arch;         // such as "gfx90a"; empty if unknown
  std::string name;
  std::string uuid;  // empty if it has none
  std::uint64_t memory_bytes = 0;
  bool operator==(const Device&) const = default;
};

}  // namespace sanrun
