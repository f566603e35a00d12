#include "engine/target_devices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "host/devices.hpp"
#include "host/gpu_code.hpp"
#include "model/error.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

DeviceSurvey survey_for(const TestEnvironment& environment) {
  if (environment.binary.gpu_vendor)
    return find_devices(*environment.binary.gpu_vendor, environment.variables);
  DeviceSurvey amd = find_devices(GpuVendor::amd, environment.variables);
  if (!amd.devices.empty()) return amd;
  DeviceSurvey nvidia = find_devices(GpuVendor::nvidia, environment.variables);
  return !nvidia.devices.empty() || (nvidia.has_driver && !amd.has_driver) ? nvidia : amd;
}

// A machine may have a small GPU beside the ones that the binary was built for.
void keep_devices_that_fit(Target& target) {
  std::set<std::string> archs;
  for (const Device& device : target.devices) archs.insert(device.arch);
  for (const std::string& arch : archs) {
    for (const GpuAdvice& advice : check_gpu_code(target.environment, arch)) {
      const std::string text = advice.remedy.empty() ? advice.text : advice.text + "; " + advice.remedy;
      if (advice.is_fatal) {
        std::erase_if(target.devices, [&](const Device& device) { return device.arch == arch; });
        if (target.devices.empty()) throw MachineError(text);
      }
      target.warnings.push_back(text);
    }
  }
  if (std::ranges::any_of(target.devices,
                          [&](const Device& one) { return one.arch != target.devices.front().arch; })) {
    target.warnings.push_back(
        fmt::format("{} runs on GPUs of several kinds; choose one kind with --gpus", target.name));
  }
}

}  // namespace

void give_devices(std::vector<Target>& targets, const DeviceRequest& request) {
  for (Target& target : targets) {
    if (!target.environment.binary.gpu_vendor && !request.is_for_every_binary) continue;
    const DeviceSurvey survey = survey_for(target.environment);
    target.warnings.insert(target.warnings.end(), survey.warnings.begin(), survey.warnings.end());
    if (survey.devices.empty()) {
      if (request.is_required || request.list)
        throw MachineError("there is no GPU for the tests: " + survey.why_none);
      target.warnings.push_back("there is no GPU for the tests: " + survey.why_none);
      continue;
    }
    target.devices = choose_devices(survey.devices, request.list.value_or("all"));
    keep_devices_that_fit(target);
    for (const DeviceNeed& need : target.gpu.needs) {
      if (need.count == DeviceNeed::all || need.count <= target.devices.size()) continue;
      target.warnings.push_back(
          fmt::format("tests that need {} GPUs get only {}", need.count, target.devices.size()));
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
