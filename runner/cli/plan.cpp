// What sanrun plan prints: a split into shards, for people and for the engines that run them.
#include <fmt/core.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "app/commands.hpp"
#include "cli/commands.hpp"
#include "os/paths.hpp"
#include "os/self.hpp"
#include "report/wording.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

nlohmann::ordered_json shard_record(std::size_t index, std::size_t count) {
  return {{"shard", fmt::format("{}/{}", index + 1, count)}, {"index", index + 1}, {"count", count}};
}

std::string plan_as_text(const PlannedShards& plan) {
  const std::vector<ShardLoad>& loads = plan.split.loads;
  std::string text;
  for (std::size_t index = 0; index < loads.size(); ++index) {
    text += fmt::format("shard {}/{}: {}", index + 1, loads.size(), count_of(loads[index].tests, "test"));
    text += plan.has_timings ? fmt::format(", {}\n", format_duration(loads[index].seconds_with(plan.jobs)))
                             : "\n";
  }
  text += fmt::format("{} in {}", count_of(plan.split.tests, "test"), count_of(loads.size(), "shard"));
  if (!plan.has_timings) return text + ", split by name; --timings balances them by time\n";
  return text + fmt::format(", balanced by time, with {} each; {} had no timing\n",
                            count_of(plan.jobs, "job"), count_of(plan.split.estimated_tests, "test"));
}

std::string plan_as_json(const PlannedShards& plan) {
  const std::vector<ShardLoad>& loads = plan.split.loads;
  nlohmann::ordered_json json{{"format", 1},
                              {"tests", plan.split.tests},
                              {"estimated_tests", plan.split.estimated_tests},
                              {"jobs", plan.jobs}};
  for (std::size_t index = 0; index < loads.size(); ++index) {
    nlohmann::ordered_json record = shard_record(index, loads.size());
    record["tests"] = loads[index].tests;
    record["seconds"] = plan.has_timings ? nlohmann::ordered_json(loads[index].seconds_with(plan.jobs))
                                         : nlohmann::ordered_json();
    json["shards"].push_back(std::move(record));
  }
  return json.dump(2) + "\n";
}

std::string plan_as_github_matrix(const PlannedShards& plan) {
  nlohmann::ordered_json matrix;
  const std::size_t count = plan.split.loads.size();
  for (std::size_t index = 0; index < count; ++index) matrix["include"].push_back(shard_record(index, count));
  return matrix.dump() + "\n";
}

std::string plan_as_slurm_script(const PlannedShards& plan, Settings typed) {
  const std::string folder = shell_word(absolute_path("").string());
  const std::string sanrun = shell_word((installation_root() / "bin/sanrun").string());
  const std::string out = absolute_path(typed.given(setting::out).value_or("sanrun-slurm"));
  typed.replace(setting::out, "");
  std::vector<std::string> merge_words;
  if (const auto baseline = typed.given(setting::baseline)) merge_words = {"--baseline", *baseline};
  return fmt::format(
      R"(#!/bin/sh
# Submits {count} shards as an array, and a job that merges them whatever became of them.
# The script's arguments go to the array's sbatch, and $MERGE_SBATCH_FLAGS to the merge's.
# shellcheck disable=SC2016
set -eu
cd {folder}
mkdir -p {out}
cd {out}

shard() {{ printf '%s\n' '#!/bin/sh' 'out=$PWD/$SLURM_ARRAY_JOB_ID/shard-$SLURM_ARRAY_TASK_ID' {run}; }}
merge() {{ printf '%s\n' '#!/bin/sh' "out=\$PWD/$1" {merge}; }}

array=$(shard | sbatch --parsable --job-name=sanrun --array=1-{count} --output=shard-%A-%a.log "$@")
array=${{array%%;*}}
echo "array $array; the merged result will be in $PWD/$array/merged"
# shellcheck disable=SC2086
merge "$array" | sbatch --job-name=sanrun-merge --dependency="afterany:$array" --output="merge-$array.log" ${{MERGE_SBATCH_FLAGS:-}}
)",
      fmt::arg("count", plan.split.loads.size()), fmt::arg("folder", folder),
      fmt::arg("out", shell_word(out)),
      fmt::arg("run", shell_word(fmt::format(R"(cd {} && exec {} run --shard auto/{} --out "$out" {})",
                                             folder, sanrun, plan.split.loads.size(),
                                             shell_command(typed.typed_words(command::run))))),
      fmt::arg("merge",
               shell_word(fmt::format(R"(cd {} && exec {} merge --out "$out/merged" {} "$out"/shard-*)",
                                      folder, sanrun, shell_command(merge_words)))));
}

}  // namespace

int print_plan(const Settings& settings) {
  const PlannedShards plan = plan_shards_of_tests(settings);
  const std::string_view format = settings.choice(setting::plan_format);
  if (format == "text") std::cout << plan_as_text(plan);
  if (format == "json") std::cout << plan_as_json(plan);
  if (format == "github") std::cout << plan_as_github_matrix(plan);
  if (format == "slurm") std::cout << plan_as_slurm_script(plan, settings);
  return exit_code::passed;
}

}  // namespace sanrun
