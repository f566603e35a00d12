#include "merge/merge_outline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace sanrun {
namespace {

RunStarted common_start(const std::vector<Results>& runs, const std::vector<Split>& splits) {
  RunStarted common;
  if (splits.empty()) return common;
  const RunStarted& first = runs[splits.front().shards.front()].run;
  for (const auto field : {&RunStarted::working_directory, &RunStarted::arch, &RunStarted::suite,
                           &RunStarted::category, &RunStarted::skip_reason}) {
    if (std::ranges::all_of(runs, [&](const Results& run) { return run.run.*field == first.*field; })) {
      common.*field = first.*field;
    }
  }
  if (splits.size() == 1) {
    common.run_id = first.run_id;  // a rerun of any shard may hold tests of all
  } else {
    common.skip_reason.clear();
  }
  common.gates = std::ranges::any_of(runs, [](const Results& run) { return run.run.gates; });
  common.unix_time = first.unix_time;
  for (const Split& split : splits)
    common.tests_in_all_shards += runs[split.shards.front()].run.tests_in_all_shards;
  return common;
}

// A rule's file has another path on each machine.
void sum_suppressions(const std::vector<Results>& runs, Results& merged) {
  std::map<std::pair<std::string, int>, std::size_t> positions;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const SuppressionResult& result : runs[run].suppressions) {
      const auto [position, is_new] =
          positions.emplace(std::pair(result.rule.rule, result.rule.line), merged.suppressions.size());
      if (is_new) merged.suppressions.push_back({.rule = result.rule});
      SuppressionResult& sum = merged.suppressions[position->second];
      sum.is_used = sum.is_used || result.is_used;
      if (merged.runs[run].is_repeat) continue;
      sum.hits += result.hits;
      sum.bytes += result.bytes;
    }
  }
}

void gather_warnings(const MergeStarted& merge, const std::vector<Results>& runs, Results& merged) {
  std::set<std::string> seen;
  const auto add = [&](const std::string& text) {
    if (seen.insert(text).second) merged.warnings.push_back(text);
  };
  std::ranges::for_each(merge.warnings, add);
  std::map<std::pair<std::size_t, std::string>, std::string> builds;  // by split and binary
  for (std::size_t position = 0; position < runs.size(); ++position) {
    const Results& run = runs[position];
    std::ranges::for_each(run.warnings, add);
    for (const BinaryResult& binary : run.binaries) {
      const auto build =
          builds.try_emplace({merged.runs[position].split, binary.name}, binary.fingerprint).first;
      if (build->second == binary.fingerprint) continue;
      add(fmt::format("{} is not the same build in all runs of {}", binary.name,
                      describe(scope_of(run.run))));
    }
    if (run.run.skip_reason != merged.run.skip_reason) {
      add(fmt::format("{} was skipped: {}", describe(scope_of(run.run)), run.run.skip_reason));
    }
  }
}

}  // namespace

Results outline_of_merge(const MergeStarted& merge, const std::vector<Results>& runs,
                         const std::vector<Split>& splits) {
  Results merged{.run = common_start(runs, splits), .is_merged = true};
  merged.run.sanrun_version = merge.sanrun_version;
  for (const Results& run : runs) {
    merged.runs.push_back({run.run, run.end, run.seconds, run.tests.size()});
    merged.seconds = std::max(merged.seconds, run.seconds);
    merged.has_several_archs = merged.has_several_archs || run.run.arch != runs.front().run.arch;
  }
  merged.end = RunEnded{.seconds = merged.seconds};
  for (std::size_t split = 0; split < splits.size(); ++split) {
    for (const std::size_t run : splits[split].shards) merged.runs[run].split = split;
    for (const std::size_t run : splits[split].repeats) {
      merged.runs[run].split = split;
      merged.runs[run].is_repeat = true;
    }
  }
  sum_suppressions(runs, merged);
  gather_warnings(merge, runs, merged);

  const auto add_problem = [&](std::string title, std::string detail, std::string remedy) {
    merged.problems.push_back({.problem = {.kind = ProblemSeen::Kind::no_verdict,
                                           .title = std::move(title),
                                           .detail = std::move(detail),
                                           .remedy = std::move(remedy)},
                               .times = 1});
  };
  for (const auto& [folder, cause] : merge.unreadable) {
    add_problem("cannot read the results in " + folder, cause,
                "Fetch that folder again, or merge the runs' own folders without it.");
  }
  if (runs.size() != merge.runs) {
    add_problem(
        fmt::format("the merged journal was cut off after {} of its {} runs", runs.size(), merge.runs), "",
        "Merge again.");
  }
  return merged;
}

void make_ids_unique(Results& merged) {
  std::map<std::pair<std::string, std::string>, std::set<std::size_t>> splits;  // by arch and name
  for (const BinaryResult& binary : merged.binaries) {
    const RunResult& run = merged.runs[binary.run];
    splits[{run.start.arch, binary.name}].insert(run.split);
    merged.has_several_binaries = merged.has_several_binaries || binary.name != merged.binaries.front().name;
  }
  std::map<std::size_t, std::string> prefixes;              // by split
  std::map<std::pair<std::string, std::string>, int> uses;  // by arch and prefix
  for (BinaryResult& binary : merged.binaries) {
    const RunStarted& start = merged.runs[binary.run].start;
    if (splits[{start.arch, binary.name}].size() == 1) continue;
    std::string& prefix = prefixes[merged.runs[binary.run].split];
    if (prefix.empty()) {
      prefix = start.suite.empty() ? "run" : start.suite;
      if (const int use = ++uses[{start.arch, prefix}]; use > 1) prefix += fmt::format("-{}", use);
      prefix += '/';
    }
    binary.id_prefix = prefix;
    merged.has_several_binaries = true;
  }
}

}  // namespace sanrun
