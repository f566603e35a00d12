// Who holds which GPU.
#pragma once

#include <cstddef>
#include <set>
#include <utility>
#include <vector>

#include "model/device.hpp"

namespace sanrun {

class DevicePool {
 public:
  // Those of `allowed` that have not been given up.
  std::vector<Device> healthy(const std::vector<Device>& allowed) const;
  // The least busy `count` of `allowed`, or all healthy ones if they are fewer. Empty if one has
  // `most_holders`.
  std::vector<Device> choose(const std::vector<Device>& allowed, std::size_t count,
                             std::size_t most_holders) const;

  void hold(const std::vector<Device>& devices);
  void release(const std::vector<Device>& devices);
  void give_up(const Device& device) { sick_.insert(key_of(device)); }
  bool is_given_up(const Device& device) const { return sick_.contains(key_of(device)); }
  std::size_t holders_of(const Device& device) const { return held_.count(key_of(device)); }

 private:
  using Key = std::pair<GpuVendor, std::uint32_t>;
  static Key key_of(const Device& device) { return {device.vendor, device.index}; }

  std::multiset<Key> held_;  // once for each holder
  std::set<Key> sick_;
};

}  // namespace sanrun
