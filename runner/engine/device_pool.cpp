#include "engine/device_pool.hpp"

#include <algorithm>

namespace sanrun {

std::vector<Device> DevicePool::healthy(const std::vector<Device>& allowed) const {
  std::vector<Device> devices = allowed;
  std::erase_if(devices, [&](const Device& device) { return is_given_up(device); });
  return devices;
}

std::vector<Device> DevicePool::choose(const std::vector<Device>& allowed, std::size_t count,
                                       std::size_t most_holders) const {
  std::vector<Device> devices = healthy(allowed);
  std::ranges::sort(devices, {},
                    [&](const Device& device) { return std::pair(holders_of(device), device.index); });
  devices.resize(std::min(devices.size(), count));
  if (!devices.empty() && holders_of(devices.back()) >= most_holders) return {};
  return devices;
}

void DevicePool::hold(const std::vector<Device>& devices) {
  for (const Device& device : devices) held_.insert(key_of(device));
}

void DevicePool::release(const std::vector<Device>& devices) {
  for (const Device& device : devices) held_.extract(key_of(device));
}

}  // namespace sanrun
