// The flags about GPUs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "engine/target.hpp"
#include "engine/target_devices.hpp"

namespace sanrun {

struct GpuFlags {
  std::optional<std::string> gpus;
  std::optional<std::string> jobs_per_gpu;
  std::vector<std::string> gpus_per_test;
  std::optional<std::string> device_leaks;
  std::optional<std::string> health_check;
  std::optional<std::string> wrap;
  bool no_device_wait = false;

  void declare_for_selecting(Flags& flags);
  void declare_for_running(Flags& flags);

  // These throw UsageError.
  std::size_t jobs_per_device() const;
  DeviceRequest device_request(bool requires_gpu) const;
  GpuSettings settings(const Environment& variables) const;

  // Those that a rerun needs on any machine.
  std::vector<std::string> as_words() const;
};

}  // namespace sanrun
