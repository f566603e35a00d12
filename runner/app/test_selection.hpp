// The steps from a suite's entries to this shard's tests, which run, rerun, list and plan share.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "app/repeat_and_shuffle.hpp"
#include "engine/listing.hpp"
#include "engine/workers.hpp"
#include "os/files.hpp"
#include "plan/selection.hpp"
#include "suite/load.hpp"

namespace sanrun {

class TestSelection {
 public:
  // Checks every setting and file, and starts nothing. The merged suppressions go to `lasting_folder` if they
  // must outlive the run. Throws UsageError or MachineError.
  TestSelection(const Settings& settings, const LoadedSuite& suite, bool requires_gpu = false,
                const std::optional<std::filesystem::path>& lasting_folder = {});

  // Gives each target its tests. Throws UsageError if the selection is empty.
  Listings list(Workers& workers, const std::function<void(const Progress&)>& tick);

  // The same for a command that runs no test. Also throws MachineError and StoppedBySignal.
  void list_only();
  // After either: how the tests that are left would split.
  ShardPlan split_into(std::uint32_t shard_count) const;

  ScratchFolder scratch;
  WithOrigin<Shard> shard;
  std::optional<std::string> listing_filter;
  std::size_t jobs = 1;
  GpuSharing gpu_sharing;
  std::vector<Device> devices;
  TimeLimits limits;
  Suppressions suppressions;
  std::vector<Target> targets;
  RepeatAndShuffle order;
  std::vector<std::string> warnings;
  ShardPlan split;

 private:
  void share_devices(const Settings& settings, const Environment& variables);
  std::string why_nothing_is_selected() const;
  void require_replayed_tests(const Listings& listings) const;

  WithOrigin<std::string> filter_;
  std::string category_;
  std::optional<std::string> replay_file_;
  Selection selection_;
};

// With the binary's own --gtest_filter between the flag and the variables. An empty value selects what the
// binary selects by itself. Throws UsageError.
WithOrigin<std::string> choose_filter(const Settings& settings, const std::optional<std::string>& argument);

// A problem as one message.
std::string message_for(const ProblemSeen& problem, const std::vector<Finding>& findings);

}  // namespace sanrun
