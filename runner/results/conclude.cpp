#include "results/conclude.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "baseline/excuses.hpp"
#include "gate/gate.hpp"
#include "gate/unwitnessed.hpp"
#include "journal/sightings.hpp"
#include "results/shared_warnings.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

void add_warning(Results& results, std::string text) {
  if (std::ranges::count(results.warnings, text) == 0) results.warnings.push_back(std::move(text));
}

void count_and_blame(Results& results) {
  for (TestIndex index = 0; index < results.tests.size(); ++index) {
    const Verdict& verdict = results.tests[index].verdict();
    results.counts.add(results.tests[index]);
    if (!is_red(verdict.status)) continue;
    for (const std::string& id : verdict.findings) {
      const auto position = results.finding_positions.find(id);
      if (position == results.finding_positions.end()) continue;
      std::vector<TestIndex>& blamed = results.findings[position->second].tests;
      if (blamed.empty() || blamed.back() != index) blamed.push_back(index);
    }
  }
}

void warn_of_unused_rules(Results& results) {
  constexpr std::size_t most_named = 10;
  std::vector<std::string> unused;
  for (const SuppressionResult& result : results.suppressions) {
    const SuppressionRule& rule = result.rule;
    if (rule.counted && !rule.shipped && !result.is_used) {
      unused.push_back(fmt::format("{} ({}:{})", rule.rule, rule.file, rule.line));
    }
  }
  const std::size_t count = unused.size();
  if (count == 0) return;
  if (count > most_named) {
    unused.resize(most_named);
    unused.push_back(fmt::format("and {} more in results.json", count - most_named));
  }
  add_warning(results, fmt::format("{}{}: {}", count_of(count, "unused suppression rule"),
                                   results.run.shard_count > 1 ? " in this shard" : "", join(unused, ", ")));
}

void warn_of_unseen_findings(Results& results, const RunStarted& run) {
  for (const KnownFailure& known : run.known) {
    const auto is_meant = [&](const FindingResult& found) { return had_id(found, known.finding); };
    if (!known.tests.empty() || std::ranges::any_of(results.findings, is_meant)) continue;
    add_warning(results, fmt::format("the known finding {} ({}) did not show in this run", known.finding,
                                     known.place));
  }
}

void warn_of_what_did_not_show(Results& results) {
  // Where tests did not run, nobody knows which rules they need.
  if (!results.end || results.counts.not_run > 0 || !results.run.rerun_of.empty()) return;
  const bool lacks_shards = results.is_merged && results.tests.size() < results.run.tests_in_all_shards;
  if (lacks_shards) return;
  warn_of_unused_rules(results);
  if (results.run.shard_count == 1) warn_of_unseen_findings(results, results.run);
  for (const RunResult& run : results.runs) {
    if (run.start.shard == 1) warn_of_unseen_findings(results, run.start);
  }
}

// Reports show only the first few, and a long list of known findings must not hide a new one.
void put_gating_findings_first(Results& results) {
  std::vector<FindingResult>& all = results.findings;
  std::ranges::sort(all, {}, [&](const FindingResult& found) {
    return std::pair(!found.gates(), results.finding_positions.at(found.finding.id));
  });
  for (std::size_t position = 0; position < all.size(); ++position) {
    results.finding_positions[all[position].finding.id] = position;
  }
}

}  // namespace

void conclude_results(Results& results, const std::optional<Baseline>& baseline) {
  count_and_blame(results);
  join_shared_warnings(results);
  for (FindingResult& finding : results.findings) apply_sightings(finding);
  std::optional<BaselineIndex> index;
  if (baseline) {
    index.emplace(*baseline, results);
    results.baseline = index->compare();
    for (std::string& text : index->warnings()) add_warning(results, std::move(text));
  }
  apply_excuses(results, index ? &*index : nullptr);
  put_gating_findings_first(results);
  const RunVerdict gate = gate_of(results).gate;
  if (gate == RunVerdict::failed)
    std::erase_if(results.problems,
                  [](const ProblemResult& result) { return result.problem.is_moot_if_red; });
  // A run that is red anyway has not looked for witnesses.
  if (gate == RunVerdict::passed) {
    if (auto gap = gap_in_witnesses(results))
      results.problems.push_back({.problem = std::move(*gap), .times = 1, .is_gap_in_witnesses = true});
  }
  if (results.tests.empty()) return;
  warn_of_what_did_not_show(results);
  if (results.counts.skipped == results.tests.size()) {
    add_warning(results, "every selected test skipped itself or is disabled, so nothing was tested");
  }
}

}  // namespace sanrun
