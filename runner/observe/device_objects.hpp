// Reads the probe's file of device objects that are still allocated.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <vector>

#include "model/finding.hpp"

namespace sanrun {

// The objects of one phase that share a stack.
struct DeviceObjects {
  std::size_t phase = 0;
  Finding leak;  // not yet identified
  std::vector<std::uint64_t> handles;
};

// For a frame that has only a module and an offset.
using NameFrame = std::function<void(Frame&)>;

std::vector<DeviceObjects> read_device_objects(const std::filesystem::path& file,
                                               const NameFrame& name_frame);

}  // namespace sanrun
