// A test binary that is ready to be launched.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "frameworks/gtest_flags.hpp"
#include "host/suppression_setup.hpp"
#include "host/test_environment.hpp"
#include "model/test_list.hpp"
#include "text/name_filter.hpp"

namespace sanrun {

struct DeviceNeed {
  NameFilter tests;
  std::size_t count = 1;
};

struct GpuSettings {
  DeviceLeaks leaks = DeviceLeaks::warn;
  bool waits = true;
  std::vector<DeviceNeed> needs;  // the last that selects a test counts
  std::vector<std::string> wrapper;
};

struct Target {
  std::string name;  // unique in the run, and the same on every machine
  GtestArguments arguments;
  TestEnvironment environment;
  std::vector<std::string> warnings;

  GpuSettings gpu;
  std::vector<Device> devices;  // that it may use; none for a binary that is not given any
  const std::vector<SuppressionRule>* suppressions = nullptr;

  // Where the probe is used.
  std::optional<TestEnvironment> probed_environment;
  std::vector<std::string> function_addresses;
  bool probe_failed_to_load = false;
  bool probe_tells_skips = false;
  bool probe_installs_filters = true;

  // From its listing.
  TestList tests;
  std::size_t runnable_in_listing = 0;  // in all shards
  double startup_seconds = 0;
  bool start_up_fills_leak_table = false;

  const std::filesystem::path& path() const { return environment.binary.path; }
  bool uses_probe() const { return probed_environment.has_value(); }
  DeviceLeaks device_leaks() const {
    return uses_probe() && environment.binary.has_shared_gpu_runtime ? gpu.leaks : DeviceLeaks::off;
  }
  bool is_under_compute_sanitizer() const;
  std::size_t devices_needed_by(std::span<const TestIndex> batch) const;
};

struct TargetRequest {
  std::vector<std::filesystem::path> binaries;
  GtestArguments arguments;
  EnvironmentRequest environment;
  GpuSettings gpu;
  bool wants_probe = true;
};

// Starts nothing. Throws UsageError or MachineError for a binary that cannot be run.
std::vector<Target> prepare_targets(const TargetRequest& request, const Suppressions& suppressions);

}  // namespace sanrun
