// Which GPUs a process may use, and how to give it some of them. Only files are read: no driver is loaded.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/device.hpp"
#include "model/environment.hpp"

namespace sanrun {

struct DeviceSurvey {
  std::vector<Device> devices;
  std::vector<std::string> warnings;
  std::string why_none;     // one sentence with the remedy, if there is no device
  bool has_driver = false;  // the machine shows signs of this vendor's driver, with or without a device
};

// The devices that a process with this environment could use, in its order.
DeviceSurvey find_devices(GpuVendor vendor, const Environment& environment);

// Leaves a process exactly these devices, which are one vendor's. With none, nothing changes.
void pin_devices(Environment& environment, const std::vector<Device>& devices);

// For --gpus: "all", or indices and UUIDs between commas. A UUID stands for every partition that has it.
// Throws UsageError, which names the allowed devices.
std::vector<Device> choose_devices(const std::vector<Device>& allowed, std::string_view list);

}  // namespace sanrun
