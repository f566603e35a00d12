// What run and list share: the flags that select tests, and the steps from binaries to this shard's tests.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/environment_flags.hpp"
#include "cli/gpu_flags.hpp"
#include "cli/source_flags.hpp"
#include "config/selection_settings.hpp"
#include "engine/listing.hpp"
#include "engine/workers.hpp"
#include "os/files.hpp"
#include "plan/selection.hpp"

namespace sanrun {

struct SurveyFlags {
  SourceFlags sources;
  std::vector<std::string> filters;
  std::optional<std::string> shard;
  std::vector<std::string> timings;
  std::optional<std::string> replay;
  std::optional<std::string> jobs;
  std::optional<std::string> startup_timeout;
  bool no_probe = false;
  std::optional<std::filesystem::path> folder_for_suppressions;  // if they must outlive the run
  EnvironmentFlags environment;
  GpuFlags gpu;

  void declare(Flags& flags);
  // Throws UsageError.
  Plan plan(const std::vector<std::string>& binary_arguments) const;
  // Takes the suite's settings where no flag gives them.
  void adopt(const Plan& plan);
};

class Survey {
 public:
  // Checks every flag and file, and starts nothing. Throws UsageError or MachineError.
  Survey(const SurveyFlags& flags, const Plan& plan, const std::vector<std::string>& binary_arguments,
         bool requires_gpu = false);

  // Gives each target its tests. Throws UsageError if the selection is empty.
  Listings list(Workers& workers, const std::function<void(const Progress&)>& tick);

  // The same for a command that runs no test. Also throws MachineError and StoppedBySignal.
  void list_only();
  // After either: how the tests that are left would split.
  ShardPlan split_into(std::uint32_t shard_count) const;

  ScratchFolder scratch;
  Setting<Shard> shard;
  std::optional<std::string> listing_filter;
  std::size_t jobs = 1;
  std::size_t jobs_per_device = 1;
  std::vector<Device> devices;
  TimeLimits limits;
  Suppressions suppressions;
  std::vector<Target> targets;
  std::vector<std::string> warnings;
  ShardPlan split;

 private:
  std::string why_nothing_is_selected() const;
  void require_replayed_tests(const Listings& listings) const;

  Setting<std::string> filter_;
  std::string category_;
  std::optional<std::string> replay_file_;
  Selection selection_;
};

// A problem as one message.
std::string message_for(const ProblemSeen& problem, const std::vector<Finding>& findings);

}  // namespace sanrun
