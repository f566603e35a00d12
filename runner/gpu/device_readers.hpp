// Each vendor's device reader, and what they share: a *_VISIBLE_DEVICES list ends at its first bad item.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "gpu/devices.hpp"

namespace sanrun {

// From the KFD topology, numbered and filtered as the ROCr and HIP runtimes do it.
FoundDevices find_amd_devices(const Environment& environment);
// From the device files and /proc/driver/nvidia, inside CUDA_VISIBLE_DEVICES.
FoundDevices find_nvidia_devices(const Environment& environment);

struct VisibilityLayer {
  std::string_view variable;
  // The device that one item of the list names among those that the layer is given.
  std::function<std::optional<Device>(std::string_view item, const std::vector<Device>& given)> resolve;
  bool skips_repeats = false;  // or else a repeat ends the list
  std::string_view follows;    // the variable of the layer before it, if that is set
};

// Narrows the devices to what the layer's variable shows, if it is set.
void apply_layer(FoundDevices& gpus, const VisibilityLayer& layer, const Environment& environment);

// The device at the position that `item` spells.
std::optional<Device> device_at(std::string_view item, const std::vector<Device>& given);
// The only device whose UUID starts with `item`, in any letter case.
std::optional<Device> device_with_uuid(std::string_view item, const std::vector<Device>& given);

}  // namespace sanrun
