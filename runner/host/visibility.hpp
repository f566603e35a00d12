// What the *_VISIBLE_DEVICES variables have in common: a list that ends at its first bad item.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "host/devices.hpp"

namespace sanrun {

struct VisibilityLayer {
  std::string_view variable;
  // The device that one item of the list names among those that the layer is given.
  std::function<std::optional<Device>(std::string_view item, const std::vector<Device>& given)> resolve;
  bool skips_repeats = false;  // or else a repeat ends the list
  std::string_view follows;    // the variable of the layer before it, if that is set
};

// Narrows the survey to what the layer's variable shows, if it is set.
void apply_layer(DeviceSurvey& survey, const VisibilityLayer& layer, const Environment& environment);

// The device at the position that `item` spells.
std::optional<Device> device_at(std::string_view item, const std::vector<Device>& given);
// The only device whose UUID starts with `item`, in any letter case.
std::optional<Device> device_with_uuid(std::string_view item, const std::vector<Device>& given);

}  // namespace sanrun
