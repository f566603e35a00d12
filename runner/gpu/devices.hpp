// Which GPUs a process may use, and how to give it some of them. Only files are read: no driver is loaded.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/advice.hpp"
#include "model/device.hpp"
#include "model/environment.hpp"

namespace sanrun {

struct FoundDevices {
  std::vector<Device> devices;
  std::vector<Advice> warnings;
  std::optional<Advice> why_none;    // if there is no device
  std::string driver;                // with its version; empty if the machine shows no sign of it
  std::optional<Advice> file_fault;  // of a device file that the runtime may or may not make for itself
};

// The devices that a process with this environment could use, in its order.
FoundDevices find_devices(GpuVendor vendor, const Environment& environment);
// Those of the first vendor that has any, or else at least a driver.
FoundDevices find_any_devices(const Environment& environment);

// Leaves a process exactly these devices, which are one vendor's. With none, nothing changes.
void pin_devices(Environment& environment, const std::vector<Device>& devices);

// For --gpus: "all", or indices and UUIDs between commas. A UUID stands for every partition that has it.
// Throws UsageError, which names the allowed devices.
std::vector<Device> choose_devices(const std::vector<Device>& allowed, std::string_view list);

}  // namespace sanrun
