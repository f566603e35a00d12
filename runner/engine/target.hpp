// A test binary that is ready to be launched.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "frameworks/gtest_flags.hpp"
#include "host/suppression_setup.hpp"
#include "host/test_environment.hpp"
#include "model/test_list.hpp"

namespace sanrun {

struct Target {
  std::string name;  // unique in the run, and the same on every machine
  GtestArguments arguments;
  TestEnvironment environment;
  std::vector<std::string> warnings;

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
};

struct TargetRequest {
  std::vector<std::filesystem::path> binaries;
  GtestArguments arguments;
  EnvironmentRequest environment;
  bool wants_probe = true;
};

// Starts nothing. Throws UsageError or MachineError for a binary that cannot be run.
std::vector<Target> prepare_targets(const TargetRequest& request, const Suppressions& suppressions);

}  // namespace sanrun
