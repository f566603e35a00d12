// The parts of the checkup: the GPUs' drivers, files and health, each binary, and the canary.
#pragma once

#include "doctor/checkup.hpp"
#include "gpu/devices.hpp"

namespace sanrun {

struct GpuVendorState {
  GpuVendor vendor = GpuVendor::amd;
  FoundDevices found;      // inside --gpus
  bool is_needed = false;  // by a binary
};

// The vendors whose driver is here or whose GPUs a binary needs. Throws UsageError for a wrong --gpus.
std::vector<GpuVendorState> find_gpus(const CheckupRequest& request, const std::vector<Target>& targets);

// Returns the devices that are not known to be sick.
std::vector<Device> check_gpus(const CheckupRequest& request, const std::vector<GpuVendorState>& vendors,
                               const std::vector<Target>& targets, const TellCheck& tell);

// Tries each of one vendor's devices with each GPU runtime that the binaries load, and returns those that are
// not known to be sick.
std::vector<Device> check_health(const CheckupRequest& request, const std::vector<Device>& devices,
                                 const std::vector<Target>& targets, CheckLevel level_if_sick,
                                 const TellCheck& tell);

// Its runtime, its GPU code, whether it starts, the probe and the canary.
// `usable` are those of `devices` on which it may be started.
void check_binary(const CheckupRequest& request, Target& target, const std::vector<Device>& devices,
                  const std::vector<Device>& usable, const TellCheck& tell);

// Proof that a leak would be found and named: a preloaded library leaks one block, and its report must come.
// With the binary's own runtime, options and suppressions, while it lists its tests.
void check_canary(const CheckupRequest& request, const Target& target, const TellCheck& tell);

// With no binary to ask: an installed ASan runtime, preloaded into `true`.
void check_system_runtime(const CheckupRequest& request, const Suppressions& suppressions,
                          const TellCheck& tell);

}  // namespace sanrun
