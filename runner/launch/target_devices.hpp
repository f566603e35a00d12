// Which GPUs each binary may use, and what is known to be wrong with that before anything runs.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "launch/target.hpp"

namespace sanrun {

struct DeviceRequest {
  std::optional<std::string> list;  // --gpus
  bool is_required = false;
};

// Throws UsageError for a bad list, and MachineError for a binary that needs a GPU and can use none.
void give_devices(std::vector<Target>& targets, const DeviceRequest& request);

// Of all targets together, each once.
std::vector<Device> devices_of(const std::vector<Target>& targets);

}  // namespace sanrun
