#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "doctor/checks.hpp"
#include "gpu/targets.hpp"
#include "os/kernel.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

bool has_devices(const GpuVendorState& state) { return !state.found.devices.empty(); }

Check device_files_check(const GpuVendorState& state) {
  if (state.found.file_fault) return check_of(CheckLevel::warning, "device files", *state.found.file_fault);
  return {
      .topic = "device files",
      .text = fmt::format("this user may open {} and the files of {}", traits_of(state.vendor).control_file,
                          count_of(state.found.devices.size(), "GPU"))};
}

Check xnack_check(const Device& device, const Environment& variables) {
  const auto say = [&](std::string_view text) {
    return Check{.topic = "xnack", .text = fmt::format("{} {}", device.arch, text)};
  };
  const auto warn = [&](std::string_view text, std::string remedy) {
    return Check{CheckLevel::warning, "xnack", say(text).text, std::move(remedy)};
  };
  const XnackSupport support = xnack_support(device.arch);
  if (support == XnackSupport::never) return say("has no XNACK, so ASan checks host code only");
  if (support == XnackSupport::unknown) return say("may or may not have XNACK: sanrun's table does not say");
  if (!device.has_svm) {
    return warn("has XNACK, but the driver offers no shared virtual memory, which device ASan needs",
                "use a kernel from 5.6 on that is built with CONFIG_HSA_AMD_SVM");
  }
  if (support == XnackSupport::with_option &&
      kernel_text(system_path(variables, "sys/module/amdgpu/parameters/noretry")) != "0") {
    return warn("has XNACK, which device ASan needs, only with the driver's option noretry=0",
                "load amdgpu with noretry=0");
  }
  return say("has XNACK, which device ASan needs");
}

void check_archs(const std::vector<Device>& devices, const Environment& variables, const TellCheck& tell) {
  std::set<std::string> archs;
  for (const Device& device : devices) {
    if (!device.arch.empty() && archs.insert(device.arch).second) tell(xnack_check(device, variables));
  }
  const std::string family(trim(value_of(variables, "AMDGPU_FAMILIES").value_or("")));
  const auto is_member = [&](const std::string& arch) { return arch_matches(family, arch); };
  if (archs.empty() || targets_of_family(family).empty() || std::ranges::any_of(archs, is_member)) return;
  tell({CheckLevel::warning, "targets",
        fmt::format("AMDGPU_FAMILIES is {}, but this machine has {}", family,
                    join({archs.begin(), archs.end()}, ", ")),
        "correct the variable, or send the job to another machine"});
}

Check check_of_no_driver(bool requires_gpu) {
  const std::string text = "this machine shows neither an AMD nor an NVIDIA GPU";
  if (!requires_gpu) return {.topic = "gpu", .text = text + ", and none is asked for"};
  return {CheckLevel::error, "gpu", text,
          "load the driver, or start the container with --device /dev/kfd --device /dev/dri or --gpus all"};
}

}  // namespace

std::vector<GpuVendorState> find_gpus(const CheckupRequest& request, const std::vector<Target>& targets) {
  const Environment variables = user_variables(request.targets.environment);
  std::vector<GpuVendorState> states;
  for (const VendorTraits& traits : gpu_vendors) {
    const auto needs_it = [&](const Target& target) {
      return target.environment.binary.gpu_vendor == traits.vendor;
    };
    GpuVendorState state{traits.vendor, traits.find_devices(variables),
                         std::ranges::any_of(targets, needs_it)};
    if (!state.found.driver.empty() || state.is_needed) states.push_back(std::move(state));
  }
  // On a machine with both kinds, --gpus counts those that the binaries use.
  const bool some_are_needed = std::ranges::any_of(states, &GpuVendorState::is_needed);
  for (GpuVendorState& state : states) {
    if (request.gpus && has_devices(state) && state.is_needed == some_are_needed) {
      state.found.devices = choose_devices(state.found.devices, *request.gpus);
    }
  }
  return states;
}

std::vector<Device> check_gpus(const CheckupRequest& request, const std::vector<GpuVendorState>& vendors,
                               const std::vector<Target>& targets, const TellCheck& tell) {
  const Environment variables = user_variables(request.targets.environment);
  const bool requires_gpu = request.requires_gpu || request.gpus;
  if (vendors.empty()) tell(check_of_no_driver(requires_gpu));
  const bool lacks_required_gpu = requires_gpu && std::ranges::none_of(vendors, has_devices);
  std::vector<Device> usable;
  for (const GpuVendorState& state : vendors) {
    if (!state.found.driver.empty()) tell({.topic = "driver", .text = state.found.driver});
    for (const Advice& warning : state.found.warnings) tell(check_of(CheckLevel::warning, "gpu", warning));
    if (state.found.why_none) {
      const CheckLevel level =
          state.is_needed || lacks_required_gpu ? CheckLevel::error : CheckLevel::warning;
      tell(check_of(level, "gpu", *state.found.why_none));
      continue;
    }
    tell(device_files_check(state));
    check_archs(state.found.devices, variables, tell);
    const bool matters = state.is_needed || requires_gpu || request.targets.entries.empty();
    for (Device& device : check_health(request, state.found.devices, targets,
                                       matters ? CheckLevel::error : CheckLevel::warning, tell)) {
      usable.push_back(std::move(device));
    }
  }
  return usable;
}

}  // namespace sanrun
