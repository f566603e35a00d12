#include <fmt/core.h>

#include <algorithm>

#include "gpu/device_readers.hpp"
#include "gpu/targets.hpp"
#include "os/kernel.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t svm_capability = 0x08000000;
constexpr std::string_view rocr_variable = "ROCR_VISIBLE_DEVICES";
constexpr std::string_view simulator_variable = "HSA_MODEL_TOPOLOGY";

std::uint64_t kfd_number(std::string_view properties, std::string_view key) {
  return parse_integer<std::uint64_t>(field_of(properties, key, ' ')).value_or(0);
}

std::uint64_t video_memory_of(const fs::path& node) {
  std::uint64_t bytes = 0;
  for (const fs::path& file : paths_matching(node, "mem_banks/*/properties")) {
    const std::string bank = kernel_text(file);
    const std::uint64_t heap = kfd_number(bank, "heap_type");
    if (heap == 1 || heap == 2) bytes += kfd_number(bank, "size_in_bytes");
  }
  return bytes;
}

Device device_of_node(const fs::path& node, std::string_view properties) {
  Device device{.vendor = GpuVendor::amd};
  if (const auto version = static_cast<std::uint32_t>(kfd_number(properties, "gfx_target_version"))) {
    device.arch = arch_of_kfd_version(version);
  }
  device.name = kernel_text(node / "name");
  if (device.name == "ip discovery") device.name.clear();  // what newer GPUs have in place of a name
  if (const std::uint64_t id = kfd_number(properties, "unique_id"))
    device.uuid = fmt::format("GPU-{:016x}", id);
  device.memory_bytes = video_memory_of(node);
  device.has_svm = (kfd_number(properties, "capability") & svm_capability) != 0;
  return device;
}

// The runtime skips the nodes that a container denies, and numbers the rest without gaps.
void read_nodes(FoundDevices& gpus, const std::vector<fs::path>& nodes, bool needs_render_files,
                const Environment& environment) {
  std::uint32_t usable_nodes = 0;
  for (const fs::path& node : nodes) {
    const std::string properties = kernel_text(node / "properties");
    if (properties.empty()) continue;
    if (kfd_number(properties, "simd_count") != 0) {
      const fs::path render_file = system_path(
          environment, fmt::format("dev/dri/renderD{}", kfd_number(properties, "drm_render_minor")));
      const std::error_code error = needs_render_files ? read_write_error(render_file) : std::error_code();
      if (error == std::errc::permission_denied) {
        gpus.devices.clear();  // the runtime gives up on all of them
        gpus.why_none = denial_of(render_file);
        return;
      }
      if (error) continue;
      Device device = device_of_node(node, properties);
      device.index = static_cast<std::uint32_t>(gpus.devices.size());
      device.node = usable_nodes;
      gpus.devices.push_back(device);
    }
    ++usable_nodes;
  }
  if (!gpus.devices.empty()) return;
  gpus.why_none =
      usable_nodes == nodes.size()
          ? Advice{"the amdgpu driver lists no GPU", "see what `dmesg | grep -i -e amdgpu -e kfd` says"}
          : Advice{"every AMD GPU is denied to this process or lacks its file in /dev/dri",
                   "start the container with --device /dev/dri, or ask the scheduler for a GPU"};
}

void apply_overrides(FoundDevices& gpus, const Environment& environment) {
  const std::string for_all(gfx_override_variable);
  for (Device& device : gpus.devices) {
    const std::string for_node = fmt::format("{}_{}", for_all, device.node);
    const std::string& variable = value_of(environment, for_node) ? for_node : for_all;
    const auto text = value_of(environment, variable);
    if (!text) continue;
    const auto arch = arch_of_override(*text);
    if (!arch) {
      gpus.why_none = {fmt::format("{}={} stops the runtime", variable, *text),
                       "unset it, or write three decimal numbers, such as 9.0.10 for gfx90a"};
      gpus.devices.clear();
      return;
    }
    device.arch = *arch;
  }
}

std::optional<Device> resolve_for_rocr(std::string_view item, const std::vector<Device>& given) {
  const std::optional<Device> device = device_at(trim(item), given);
  return device ? device : device_with_uuid(trim(item), given);
}

std::optional<Device> resolve_for_hip(std::string_view item, const std::vector<Device>& given) {
  if (!item.starts_with("GPU-")) return device_at(item, given);
  const auto found =
      std::ranges::find_if(given, [&](const Device& device) { return contains(device.uuid, item); });
  return found == given.end() ? std::nullopt : std::optional(*found);
}

FoundDevices gpus_of_driver(const Environment& environment) {
  const auto nodes = paths_matching(system_path(environment, "sys/class/kfd/kfd/topology/nodes"), "[0-9]*");
  const fs::path kfd = system_path(environment, "dev/kfd");
  if (nodes.empty()) {
    return {.why_none = Advice{"this machine shows no AMD GPU (/sys/class/kfd lists none)",
                               "if it has one, load the amdgpu driver"}};
  }
  const std::string version = kernel_text(system_path(environment, "sys/module/amdgpu/version"));
  FoundDevices gpus{.why_none = denial_of(kfd),
                    .driver = version.empty() ? "the kernel's own amdgpu" : "amdgpu " + version};
  if (read_write_error(kfd) == std::errc::no_such_file_or_directory) {
    gpus.why_none = {kfd.string() + " is missing",
                     "start the container with --device /dev/kfd --device /dev/dri"};
  }
  if (!gpus.why_none) read_nodes(gpus, nodes, true, environment);
  return gpus;
}

// The runtime then reads its topology from that folder, and opens no device file.
FoundDevices gpus_of_simulator(const fs::path& topology, const Environment& environment) {
  FoundDevices gpus{.driver = "a simulator"};
  read_nodes(gpus, paths_matching(topology / "nodes", "[0-9]*"), false, environment);
  if (gpus.devices.empty()) {
    gpus.why_none = {fmt::format("{}={} lists no GPU", simulator_variable, topology.string()),
                     "name the folder that holds the simulator's nodes/, or unset it"};
  }
  return gpus;
}

}  // namespace

FoundDevices find_amd_devices(const Environment& environment) {
  const auto topology = value_of(environment, std::string(simulator_variable));
  FoundDevices gpus = topology ? gpus_of_simulator(*topology, environment) : gpus_of_driver(environment);
  if (gpus.why_none) return gpus;

  apply_overrides(gpus, environment);
  apply_layer(gpus, {.variable = rocr_variable, .resolve = resolve_for_rocr}, environment);
  const bool has_hip_variable = environment.contains("HIP_VISIBLE_DEVICES");
  apply_layer(gpus,
              {.variable = has_hip_variable ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES",
               .resolve = resolve_for_hip,
               .skips_repeats = true,
               .follows = environment.contains(rocr_variable) ? rocr_variable : ""},
              environment);
  return gpus;
}

}  // namespace sanrun
