// Whether this machine can run some test binaries, and what to mend. It runs no test.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "host/check.hpp"
#include "launch/launch.hpp"
#include "launch/target.hpp"
#include "model/device.hpp"

namespace sanrun {

struct CheckupRequest {
  TargetRequest targets;  // may name no binary
  std::optional<std::string> gpus;
  bool requires_gpu = false;
  bool requires_asan = false;
  TimeLimits limits;
  double health_seconds = 60;
};

// Hears each check as soon as it is made, since some take long.
using TellCheck = std::function<void(const Check&)>;

struct ShownSetting {
  std::string name;
  std::string value;
  std::string origin;
};

struct CheckupResult {
  std::vector<Device> devices;
  std::vector<ShownSetting> settings;
};

// Throws UsageError or StoppedBySignal.
CheckupResult run_checkup(CheckupRequest request, const TellCheck& tell);

}  // namespace sanrun
