// The checkup's GPUs: drivers, device files, visibility, XNACK and each device's health.
#pragma once

#include "doctor/checkup.hpp"
#include "host/devices.hpp"

namespace sanrun {

struct GpuVendorState {
  GpuVendor vendor = GpuVendor::amd;
  DeviceSurvey survey;     // inside --gpus
  bool is_needed = false;  // by a binary
};

// The vendors whose driver is here or whose GPUs a binary needs. Throws UsageError for a wrong --gpus.
std::vector<GpuVendorState> survey_gpus(const CheckupRequest& request, const std::vector<Target>& targets);

// Returns the devices that are not known to be sick.
std::vector<Device> check_gpus(const CheckupRequest& request, const std::vector<GpuVendorState>& vendors,
                               const std::vector<Target>& targets, const TellCheck& tell);

}  // namespace sanrun
