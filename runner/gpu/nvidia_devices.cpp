#include <fmt/core.h>

#include <algorithm>

#include "gpu/device_readers.hpp"
#include "os/kernel.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

namespace fs = std::filesystem;

// A container may describe GPUs whose files it lacks, hold files with no GPU behind them, or describe
// nothing.
std::vector<Device> devices_behind(const std::vector<fs::path>& files, const Environment& environment) {
  std::vector<Device> devices;
  auto descriptions = paths_matching(system_path(environment, "proc/driver/nvidia/gpus"), "*/information");
  std::ranges::sort(descriptions);  // by PCI address, which is hexadecimal
  for (const fs::path& description : descriptions) {
    const std::string text = kernel_text(description);
    const fs::path file =
        system_path(environment, fmt::format("dev/nvidia{}", field_of(text, "Device Minor", ':')));
    if (std::ranges::count(files, file) == 0 || field_of(text, "GPU Excluded", ':') == "Yes") continue;
    const std::string_view uuid = field_of(text, "GPU UUID", ':');
    devices.push_back({.vendor = GpuVendor::nvidia,
                       .name = std::string(field_of(text, "Model", ':')),
                       .uuid = std::string(contains(uuid, "?") ? "" : uuid)});
  }
  if (devices.empty()) devices.resize(files.size(), {.vendor = GpuVendor::nvidia});
  return devices;
}

void number_in_order(std::vector<Device>& devices) {
  std::uint32_t next = 0;
  for (Device& device : devices) device.index = next++;
}

// CUDA puts the fastest model first, and only the driver knows which that is.
bool has_unknown_order(const std::vector<Device>& devices, const Environment& environment) {
  return value_of(environment, "CUDA_DEVICE_ORDER") != "PCI_BUS_ID" &&
         std::ranges::count(devices, devices.front().name, &Device::name) != std::ssize(devices);
}

// What the user named by UUID is pinned by it, and an index stays an index, so neither can leave the set.
std::optional<Device> resolve_for_cuda(std::string_view item, const std::vector<Device>& given) {
  item = trim(item);
  const bool is_instance = item.starts_with("MIG-");
  if (!is_instance && !item.starts_with("GPU-")) return device_at(item, given);
  std::optional<Device> device = device_with_uuid(item, given);
  if (!device && (is_instance || std::ranges::count(given, "", &Device::uuid) != 0)) {
    device = Device{.vendor = GpuVendor::nvidia, .uuid = std::string(item)};
  }
  if (device) device->selector = device->uuid;
  return device;
}

// CUDA makes a missing one, if the machine lets it.
std::optional<Advice> fault_of_uvm_file(const fs::path& file) {
  if (read_write_error(file) != std::errc::no_such_file_or_directory) return denial_of(file);
  return Advice{file.string() + " is missing, and CUDA needs it",
                "run `nvidia-modprobe -u -c 0` on the host, and start the container again"};
}

}  // namespace

FoundDevices find_nvidia_devices(const Environment& environment) {
  const auto all_files = paths_matching(system_path(environment, "dev"), "nvidia[0-9]*");
  std::vector<fs::path> files = all_files;
  std::erase_if(files, [](const fs::path& file) { return static_cast<bool>(read_write_error(file)); });
  if (all_files.empty() && !is_folder(system_path(environment, "proc/driver/nvidia"))) {
    return {.why_none = Advice{"this machine shows no NVIDIA GPU (there is no /dev/nvidia0)",
                               "if it has one, load the driver, or start the container with --gpus all"}};
  }
  const std::string about = kernel_text(system_path(environment, "proc/driver/nvidia/version"));
  const std::string_view version = field_of(about, "NVRM version", ':');
  FoundDevices gpus{
      .driver = std::string(version.empty() ? "NVIDIA's, which shows no version here" : version),
      .file_fault = fault_of_uvm_file(system_path(environment, "dev/nvidia-uvm"))};
  if (all_files.empty()) {
    gpus.why_none = {"NVIDIA's driver is loaded, but there is no /dev/nvidia0",
                     "run nvidia-smi once to make it, or start the container with --gpus all"};
  } else {
    gpus.why_none = denial_of(files.empty() ? all_files.front() : system_path(environment, "dev/nvidiactl"));
  }
  if (gpus.why_none) return gpus;

  gpus.devices = devices_behind(files, environment);
  if (has_unknown_order(gpus.devices, environment)) {
    std::ranges::fill(gpus.devices, Device{.vendor = GpuVendor::nvidia});
  }
  number_in_order(gpus.devices);
  const std::vector<Device> present = gpus.devices;
  apply_layer(gpus, {.variable = "CUDA_VISIBLE_DEVICES", .resolve = resolve_for_cuda}, environment);

  // A MIG instance, or a GPU whose UUID cannot be read here, has no index but its place in the list.
  const auto lacks_index = [&](const Device& device) {
    return !device.selector.empty() && !device_with_uuid(device.selector, present);
  };
  if (std::ranges::any_of(gpus.devices, lacks_index)) {
    for (Device& device : gpus.devices) {
      if (device.selector.empty()) device.selector = std::to_string(device.index);
    }
    number_in_order(gpus.devices);
  }
  return gpus;
}

}  // namespace sanrun
