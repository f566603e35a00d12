// NVIDIA's GPUs, from their device files and /proc/driver/nvidia, inside CUDA_VISIBLE_DEVICES.
#pragma once

#include "host/devices.hpp"

namespace sanrun {

DeviceSurvey find_nvidia_devices(const Environment& environment);

}  // namespace sanrun
