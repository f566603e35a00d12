// Runs the health check on each of one vendor's devices, with each GPU runtime that the binaries load.
#pragma once

#include "doctor/checkup.hpp"

namespace sanrun {

// Returns the devices that are not known to be sick.
std::vector<Device> check_health(const CheckupRequest& request, const std::vector<Device>& devices,
                                 const std::vector<Target>& targets, CheckLevel level_if_sick,
                                 const TellCheck& tell);

}  // namespace sanrun
