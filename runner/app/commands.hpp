// What each command does, given its settings. Each throws UsageError, MachineError or StoppedBySignal.
#pragma once

#include <string>
#include <vector>

#include "doctor/checkup.hpp"
#include "logs/saved_log.hpp"
#include "model/error.hpp"
#include "plan/shards.hpp"
#include "report/suppression_advice.hpp"
#include "settings/settings.hpp"

namespace sanrun {

// These show their progress and their summary as they go, and return the exit code.
int run_tests(const Settings& typed);
int rerun_tests(const Settings& typed);
int merge_folders(const Settings& settings);
int report_folder(const Settings& settings);

// The binaries, each with its selected tests.
std::vector<Target> list_selected_tests(Settings settings);

struct PlannedShards {
  ShardPlan split;
  bool has_timings = false;
  std::size_t jobs = 1;  // in each shard, for the estimates
};
PlannedShards plan_shards_of_tests(Settings settings);

std::string draft_suppressions(const Settings& settings);
RuleComplaints check_suppressions(const Settings& settings);

struct LogFindings {
  std::vector<CountedFinding> findings;
  bool is_unchecked = false;  // a sanitizer itself failed
};
LogFindings parse_logs(const Settings& settings);

CheckupResult run_doctor(Settings settings, const TellCheck& tell);

// The variables that a shell must set, to give a binary the tests' environment.
Environment environment_for_shell(const Settings& settings);
[[noreturn]] int exec_in_environment(const Settings& settings);

}  // namespace sanrun
