#include "gpu/devices.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gpu/vendors.hpp"
#include "model/error.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

[[noreturn]] void refuse_choice(const std::vector<Device>& allowed, std::string_view item) {
  std::vector<std::string> names;
  names.reserve(allowed.size());
  for (const Device& device : allowed) {
    names.push_back(std::to_string(device.index) + (device.uuid.empty() ? "" : " (" + device.uuid + ")"));
  }
  throw UsageError(fmt::format(
      "--gpus: '{}' names no GPU that may be used here; {}", item,
      names.empty() ? "there is none" : "give all, or some of these between commas: " + join(names, ", ")));
}

}  // namespace

FoundDevices find_devices(GpuVendor vendor, const Environment& environment) {
  return traits_of(vendor).find_devices(environment);
}

FoundDevices find_any_devices(const Environment& environment) {
  std::vector<FoundDevices> all;
  for (const VendorTraits& vendor : gpu_vendors) {
    if (!all.emplace_back(vendor.find_devices(environment)).devices.empty()) return all.back();
  }
  return *std::ranges::min_element(all, {}, [](const FoundDevices& found) { return found.driver.empty(); });
}

void pin_devices(Environment& environment, const std::vector<Device>& devices) {
  if (devices.empty()) return;
  std::vector<std::string> items;
  items.reserve(devices.size());
  for (const Device& device : devices) {
    items.push_back(device.selector.empty() ? std::to_string(device.index) : device.selector);
  }
  const VendorTraits& vendor = traits_of(devices.front().vendor);
  environment[std::string(vendor.visibility_variable)] = join(items, ",");
  for (const std::string_view name : split(vendor.later_variables, ' ')) environment.erase(std::string(name));
}

std::vector<Device> choose_devices(const std::vector<Device>& allowed, std::string_view list) {
  if (lower_case(trim(list)) == "all") return allowed;
  std::vector<Device> chosen;
  for (const std::string_view piece : split(list, ',')) {
    const std::string item = lower_case(trim(piece));
    if (item.empty()) continue;
    const auto is_named = [&](const Device& device) {
      return parse_integer<std::uint32_t>(item) == device.index || item == lower_case(device.uuid);
    };
    if (std::ranges::none_of(allowed, is_named)) refuse_choice(allowed, trim(piece));
    for (const Device& device : allowed) {
      if (is_named(device) && std::ranges::count(chosen, device) == 0) chosen.push_back(device);
    }
  }
  if (chosen.empty()) refuse_choice(allowed, list);
  return chosen;
}

}  // namespace sanrun
