#include "doctor/gpu_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "doctor/health_checks.hpp"
#include "gpu/targets.hpp"
#include "host/system_files.hpp"
#include "os/access.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

bool has_devices(const GpuVendorState& state) { return !state.survey.devices.empty(); }

Check driver_check(GpuVendor vendor, const Environment& variables) {
  if (vendor == GpuVendor::amd) {
    const auto version = kernel_text(system_path(variables, "sys/module/amdgpu/version"));
    return {.topic = "driver", .text = version ? "amdgpu " + *version : "the kernel's own amdgpu"};
  }
  const std::string text = kernel_text(system_path(variables, "proc/driver/nvidia/version")).value_or("");
  const std::string_view version = field_of(text, "NVRM version", ':');
  return {.topic = "driver",
          .text = std::string(version.empty() ? "NVIDIA's, which shows no version here" : version)};
}

Check device_files_check(const GpuVendorState& state, const Environment& variables) {
  if (state.vendor == GpuVendor::nvidia) {
    // CUDA makes a missing one, if the machine lets it.
    const std::filesystem::path file = system_path(variables, "dev/nvidia-uvm");
    const std::error_code error = read_write_error(file);
    if (error == std::errc::no_such_file_or_directory) {
      return {CheckLevel::warning, "device files", file.string() + " is missing, and CUDA needs it",
              "run `nvidia-modprobe -u -c 0` on the host, and start the container again"};
    }
    if (error) return check_from_message(CheckLevel::warning, "device files", denial_of(file));
  }
  return {.topic = "device files",
          .text = fmt::format("this user may open {} and the files of {}",
                              state.vendor == GpuVendor::amd ? "/dev/kfd" : "/dev/nvidiactl",
                              count_of(state.survey.devices.size(), "GPU"))};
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

std::vector<GpuVendorState> survey_gpus(const CheckupRequest& request, const std::vector<Target>& targets) {
  const Environment variables = user_variables(request.targets.environment);
  std::vector<GpuVendorState> states;
  for (const GpuVendor vendor : {GpuVendor::amd, GpuVendor::nvidia}) {
    const auto needs_it = [&](const Target& target) {
      return target.environment.binary.gpu_vendor == vendor;
    };
    GpuVendorState state{vendor, find_devices(vendor, variables), std::ranges::any_of(targets, needs_it)};
    if (state.survey.has_driver || state.is_needed) states.push_back(std::move(state));
  }
  // On a machine with both kinds, --gpus counts those that the binaries use.
  const bool some_are_needed = std::ranges::any_of(states, &GpuVendorState::is_needed);
  for (GpuVendorState& state : states) {
    if (request.gpus && has_devices(state) && state.is_needed == some_are_needed) {
      state.survey.devices = choose_devices(state.survey.devices, *request.gpus);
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
    if (state.survey.has_driver) tell(driver_check(state.vendor, variables));
    for (const std::string& warning : state.survey.warnings)
      tell(check_from_message(CheckLevel::warning, "gpu", warning));
    if (!has_devices(state)) {
      const CheckLevel level =
          state.is_needed || lacks_required_gpu ? CheckLevel::error : CheckLevel::warning;
      tell(check_from_message(level, "gpu", state.survey.why_none));
      continue;
    }
    tell(device_files_check(state, variables));
    if (state.vendor == GpuVendor::amd) check_archs(state.survey.devices, variables, tell);
    const bool matters = state.is_needed || requires_gpu || request.targets.entries.empty();
    for (Device& device : check_health(request, state.survey.devices, targets,
                                       matters ? CheckLevel::error : CheckLevel::warning, tell)) {
      usable.push_back(std::move(device));
    }
  }
  return usable;
}

}  // namespace sanrun
