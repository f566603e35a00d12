// AMD's GPUs, from the KFD topology, numbered and filtered as the ROCr and HIP runtimes do it.
#pragma once

#include <optional>

#include "host/devices.hpp"

namespace sanrun {

// With it a GPU passes for another. "_NODE" after the name limits that to one.
inline constexpr std::string_view gfx_override_variable = "HSA_OVERRIDE_GFX_VERSION";
// "9.0.10" is gfx90a.
std::optional<std::string> arch_of_override(std::string_view text);

DeviceSurvey find_amd_devices(const Environment& environment);

}  // namespace sanrun
