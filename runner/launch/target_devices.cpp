#include "launch/target_devices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "gpu/devices.hpp"
#include "host/gpu_code.hpp"
#include "model/error.hpp"

namespace sanrun {
namespace {

// A machine may have a small GPU beside the ones that the binary was built for.
void keep_devices_that_fit(Target& target) {
  std::set<std::string> archs;
  for (const Device& device : target.devices) archs.insert(device.arch);
  for (const std::string& arch : archs) {
    for (const GpuAdvice& advice : check_gpu_code(target.environment, arch)) {
      const Advice warning{advice.text, advice.remedy};
      if (advice.is_fatal) {
        std::erase_if(target.devices, [&](const Device& device) { return device.arch == arch; });
        if (target.devices.empty()) throw MachineError(warning.message());
      }
      target.warnings.push_back(warning);
    }
  }
  if (std::ranges::any_of(target.devices,
                          [&](const Device& one) { return one.arch != target.devices.front().arch; })) {
    target.warnings.push_back(
        {target.name + " runs on GPUs of several kinds", "choose one kind with --gpus"});
  }
}

}  // namespace

void give_devices(std::vector<Target>& targets, const DeviceRequest& request) {
  for (Target& target : targets) {
    const std::optional<GpuVendor> vendor = target.environment.binary.gpu_vendor;
    if (!vendor && !target.gpu.is_for_every_binary) continue;
    const FoundDevices found = vendor ? find_devices(*vendor, target.environment.variables)
                                      : find_any_devices(target.environment.variables);
    target.warnings.insert(target.warnings.end(), found.warnings.begin(), found.warnings.end());
    if (found.why_none) {
      const Advice none{"there is no GPU for the tests: " + found.why_none->text, found.why_none->remedy};
      if (request.is_required || request.list) throw MachineError(none.message());
      target.warnings.push_back(none);
      continue;
    }
    target.devices = choose_devices(found.devices, request.list.value_or("all"));
    keep_devices_that_fit(target);
    for (const DeviceNeed& need : target.gpu.needs) {
      if (need.count == DeviceNeed::all || need.count <= target.devices.size()) continue;
      target.warnings.push_back(
          {fmt::format("tests that need {} GPUs get only {}", need.count, target.devices.size())});
    }
  }
}

std::vector<Device> devices_of(const std::vector<Target>& targets) {
  std::vector<Device> devices;
  for (const Target& target : targets) {
    for (const Device& device : target.devices) {
      if (std::ranges::find(devices, device) == devices.end()) devices.push_back(device);
    }
  }
  return devices;
}

}  // namespace sanrun
