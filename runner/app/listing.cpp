// sanrun list and sanrun plan: the selected tests and their shards, with no test run.
#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "app/commands.hpp"
#include "app/test_selection.hpp"
#include "report/wording.hpp"
#include "text/printable.hpp"

namespace sanrun {
namespace {

constexpr std::uint32_t most_planned_shards = 1000;  // Slurm's default limit for an array
constexpr std::uint32_t most_github_jobs = 256;

double longest_of(const PlannedShards& plan) {
  double longest = 0;
  for (const ShardLoad& load : plan.split.loads) longest = std::max(longest, load.seconds_with(plan.jobs));
  return longest;
}

// This machine's CPUs say nothing about the shards' machines, so only -j counts.
PlannedShards plan_for(const Settings& settings, const TestSelection& selection, std::uint32_t count) {
  return {selection.split_into(count), settings.has(setting::timings),
          settings.has(setting::jobs) ? settings.count(setting::jobs) : 1};
}

PlannedShards fewest_shards(const Settings& settings, const TestSelection& selection, double target,
                            std::uint32_t most) {
  std::uint32_t too_few = 0;
  std::uint32_t enough = 1;
  PlannedShards plan = plan_for(settings, selection, enough);
  for (; longest_of(plan) > target; plan = plan_for(settings, selection, enough)) {
    if (enough == most) {
      throw UsageError(fmt::format("--target-time {} cannot be met: even of {} shards one takes {}",
                                   settings.text(setting::target_time), most,
                                   format_duration(longest_of(plan))));
    }
    too_few = std::exchange(enough, std::min(2 * enough, most));
  }
  while (enough - too_few > 1) {
    const std::uint32_t count = too_few + ((enough - too_few) / 2);
    PlannedShards tried = plan_for(settings, selection, count);
    (longest_of(tried) > target ? too_few : enough) = count;
    if (enough == count) plan = std::move(tried);
  }
  return plan;
}

}  // namespace

std::vector<Target> list_selected_tests(Settings settings) {
  const LoadedSuite suite = load_suite(settings);
  for (const std::string& warning : suite.warnings) spdlog::warn(printable_line(warning));
  if (!suite.skip_reason.empty()) {
    spdlog::warn(printable_line(describe_skip(suite.name, suite.arch.name, suite.skip_reason)));
    return {};
  }
  TestSelection selection(settings, suite);
  for (Target& target : selection.targets) target.needs_listing_file = settings.is_on(setting::list_json);
  selection.list_only();
  return std::move(selection.targets);
}

PlannedShards plan_shards_of_tests(Settings settings) {
  const auto most = settings.choice(setting::plan_format) == "github"
                        ? most_github_jobs
                        : static_cast<std::uint32_t>(most_shards);
  const bool has_target = settings.has(setting::target_time);
  if (settings.has(setting::shard_count) == has_target)
    throw UsageError("give either --shards N or --target-time TIME");
  if (has_target && !settings.has(setting::timings))
    throw UsageError("--target-time needs --timings FILE, from an earlier run");
  if (settings.has(setting::shard))
    throw UsageError("plan shows all shards; leave out --shard, and give their number with --shards");
  const std::size_t count =
      has_target ? 1 : parse_count(settings.text(setting::shard_count), "--shards", 1, most);
  const double target = has_target ? settings.seconds(setting::target_time) : 0;

  settings.replace(setting::shard, "1/1");
  const LoadedSuite suite = load_suite(settings);
  // One job still has to say that the suite is skipped.
  if (!suite.skip_reason.empty()) return {.split = {.loads = {ShardLoad()}}};
  TestSelection selection(settings, suite);
  selection.list_only();
  return has_target ? fewest_shards(settings, selection, target, std::min(most, most_planned_shards))
                    : plan_for(settings, selection, static_cast<std::uint32_t>(count));
}

}  // namespace sanrun
