// The checkup of one test binary: its runtime, its GPU code, whether it starts, the probe and the canary.
#pragma once

#include "doctor/checkup.hpp"

namespace sanrun {

// `usable` are those of `devices` on which it may be started.
void check_binary(const CheckupRequest& request, Target& target, const std::vector<Device>& devices,
                  const std::vector<Device>& usable, const TellCheck& tell);

}  // namespace sanrun
