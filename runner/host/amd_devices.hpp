// AMD's GPUs, from the KFD topology, numbered and filtered as the ROCr and HIP runtimes do it.
#pragma once

#include "host/devices.hpp"

namespace sanrun {

DeviceSurvey find_amd_devices(const Environment& environment);

}  // namespace sanrun
