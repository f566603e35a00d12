// A test binary that is ready to be launched.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "frameworks/adapter.hpp"
#include "host/suppression_setup.hpp"
#include "host/test_environment.hpp"
#include "model/entry.hpp"
#include "model/test_list.hpp"
#include "text/name_filter.hpp"

namespace sanrun {

struct DeviceNeed {
  static constexpr std::size_t all = SIZE_MAX;

  NameFilter tests;
  std::size_t count = 1;
};

struct GpuSettings {
  DeviceLeaks leaks = DeviceLeaks::warn;
  bool waits = true;
  bool checks_health = true;
  bool is_for_every_binary = false;  // also for those that show no GPU runtime, and may load one later
  std::vector<DeviceNeed> needs;     // the last that selects a test counts
  std::vector<std::string> wrapper;
};

// The temporary folder that sanrun makes for a process.
struct PrivateTmpdir {
  std::vector<std::string> variables;  // that are to name it; none if it gets no folder
  bool is_of_whole_run = false;        // for entries that are tied to others, and may leave files for them
};

struct Target {
  std::string name;  // unique in the run, and the same on every machine
  Entry entry;       // its filters include a --gtest_filter among its arguments
  Framework framework = Framework::gtest;
  std::shared_ptr<Adapter> adapter;  // none for a plain program
  FrameworkArguments arguments;
  bool has_own_filter = false;      // the first of the entry's filters is from its arguments or variables
  std::optional<Stride> own_shard;  // from GoogleTest's variables among those of a CTest entry
  TestEnvironment environment;
  std::vector<Advice> warnings;
  PrivateTmpdir tmpdir;
  std::optional<std::string> refusal;  // why this entry of CTest's cannot be run, though the others can
  bool may_start_servers = false;      // others wait for it, so what it leaves running stays

  GpuSettings gpu;
  std::vector<Device> devices;  // that it may use; none for a binary that is not given any
  std::shared_ptr<const Suppressions> suppressions;

  // Where the probe is used.
  std::optional<TestEnvironment> probed_environment;
  std::vector<std::string> symbol_addresses;
  bool probe_failed_to_load = false;
  bool probe_tells_skips = false;
  bool probe_installs_filters = true;
  bool probe_narrows_selection = false;
  bool probe_selects_by_stride = false;
  bool needs_listing_file = false;  // which has the tests' source lines, but is slow for many tests

  // From its listing.
  TestList tests;
  std::size_t runnable_in_listing = 0;  // in all shards
  double startup_seconds = 0;
  std::set<std::string> findings_without_tests;  // ids, from a launch that selects none
  bool start_up_fills_leak_table = false;

  const std::filesystem::path& path() const { return environment.binary.path; }
  bool is_plain() const { return framework == Framework::plain; }
  bool reports_in_output() const { return adapter && adapter->traits().reports_in_output; }
  // For a CTest entry that cannot be opened into tests.
  void make_plain();
  bool keeps_shard_variables() const;
  bool uses_probe() const { return probed_environment.has_value(); }
  // A result file tells the skips of the last repetition only.
  bool repeats_in_one_process() const {
    return adapter && adapter->traits().repeats && uses_probe() && probe_tells_skips;
  }
  DeviceLeaks device_leaks() const;
  // Why its device objects cannot be followed, if they should be.
  std::optional<std::string> why_device_leaks_are_unseen() const;
  bool is_under_compute_sanitizer() const;
  bool is_runnable(const TestCase& test) const { return !test.disabled || arguments.runs_disabled_tests; }
  std::size_t largest_batch() const;
  std::size_t devices_needed_by(std::span<const TestIndex> batch) const;
};

struct TargetRequest {
  std::vector<Entry> entries;
  std::optional<std::string> filter;  // the user's
  std::filesystem::path folder_for_suppressions;
  EnvironmentRequest environment;
  GpuSettings gpu;
  bool wants_probe = true;
  bool wants_private_tmpdirs = true;
};

// One for each entry. It reads no program, so that those which are then left out cost nothing.
std::vector<Target> name_targets(const TargetRequest& request);
// Starts nothing. Throws UsageError or MachineError for a binary that cannot be run.
void prepare_targets(std::vector<Target>& targets, const TargetRequest& request,
                     const Suppressions& suppressions);

}  // namespace sanrun
