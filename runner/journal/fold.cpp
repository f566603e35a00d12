#include "journal/fold.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "journal/excuses.hpp"
#include "journal/sightings.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

// The other processes run no test or run one again, and would count its suppression hits twice.
bool runs_tests_first(std::string_view purpose) {
  constexpr std::array<std::string_view, 5> others{"list", "recheck", "replay", "search", "retry"};
  return std::ranges::find(others, purpose) == others.end();
}

}  // namespace

void Fold::add(const Event& event) {
  std::visit([this](const auto& alternative) { take(alternative); }, event);
}

void Fold::require_test(TestIndex test) const {
  if (test >= results_.tests.size()) throw std::out_of_range(fmt::format("there is no test {}", test));
}

void Fold::require_binary(BinaryIndex binary) const {
  if (binary >= results_.binaries.size()) {
    throw std::out_of_range(fmt::format("there is no binary {}", binary));
  }
}

void Fold::take(const RunStarted& event) { results_.run = event; }

void Fold::take(const BinarySelected& event) {
  const auto binary = static_cast<BinaryIndex>(results_.binaries.size());
  const auto first = static_cast<TestIndex>(results_.tests.size());
  for (const TestCase& test : event.tests) results_.tests.emplace_back(test.name, binary);
  results_.binaries.push_back(
      {event.name, event.path, event.arguments, first, static_cast<TestIndex>(results_.tests.size())});
  results_.binaries.back().entry = event.entry;
  results_.binaries.back().fingerprint = event.fingerprint;
}

void Fold::take(const ProcessStarted& event) {
  for (const TestIndex test : event.tests) require_test(test);
  results_.processes[event.process] = event;
  results_.seconds = std::max(results_.seconds, event.at_seconds);
}

void Fold::take(const ProcessEnded& event) {
  results_.seconds = std::max(results_.seconds, event.at_seconds);
  const ProcessStarted* const process = results_.process(event.process);
  if (process == nullptr) return;
  results_.process_ends[event.process] = event;
  if (event.startup_seconds > 0 && process->binary < results_.binaries.size()) {
    double& shortest = results_.binaries[process->binary].startup_seconds;
    if (shortest == 0 || event.startup_seconds < shortest) shortest = event.startup_seconds;
  }
  for (const SuppressionHit& hit : event.suppression_hits) {
    // A rule that matched only in such a process is still in use.
    SuppressionHit& sum = hits_[hit.rule];
    if (!runs_tests_first(process->purpose)) continue;
    sum.count += hit.count;
    sum.bytes += hit.bytes;
  }
}

void Fold::take(const AttemptSeen& event) {
  require_test(event.test);
  if (event.attempt.followed) require_test(*event.attempt.followed);
  results_.tests[event.test].add(event.attempt);
}

void Fold::take(const VerdictReached& event) {
  require_test(event.test);
  results_.tests[event.test].decide(event.verdict);
}

void Fold::take(const FindingFound& event) {
  require_binary(event.binary);
  if (results_.finding_positions.emplace(event.finding.id, results_.findings.size()).second) {
    results_.findings.push_back({.finding = event.finding, .binary = event.binary});
  }
}

void Fold::take(const FindingSighted& event) {
  require_binary(event.binary);
  if (event.test) require_test(*event.test);
  sightings_[event.id].push_back(event);
}

void Fold::take(const DeathReportSeen& event) {
  require_test(event.test);
  results_.tests[event.test].add_death_report(event.finding);
}

void Fold::take(const ProblemSeen& event) {
  if (event.binary) require_binary(*event.binary);
  const auto [position, is_new] =
      problem_positions_.emplace(std::pair(event.binary, event.title), results_.problems.size());
  if (is_new) results_.problems.push_back({.problem = event});
  ProblemResult& known = results_.problems[position->second];
  ++known.times;
  if (event.kind == ProblemSeen::Kind::failure) known.problem.kind = event.kind;
}

void Fold::take(const WarningRaised& event) {
  if (warned_.insert(event.text).second) results_.warnings.push_back(event.text);
}

void Fold::take(const RunEnded& event) {
  results_.end = event;
  results_.seconds = event.seconds;
}

void Fold::settle_tests() {
  for (TestIndex index = 0; index < results_.tests.size(); ++index) {
    TestResult& test = results_.tests[index];
    test.settle();
    results_.counts.add(test.verdict());
    if (!is_red(test.status())) continue;
    for (const std::string& id : test.verdict().findings) {
      const auto position = results_.finding_positions.find(id);
      if (position == results_.finding_positions.end()) continue;
      std::vector<TestIndex>& blamed = results_.findings[position->second].tests;
      if (blamed.empty() || blamed.back() != index) blamed.push_back(index);
    }
  }
}

void Fold::settle_suppressions() {
  std::map<std::string, SuppressionHit> unlisted = hits_;
  for (const SuppressionRule& rule : results_.run.suppressions) {
    SuppressionResult& result = results_.suppressions.emplace_back(SuppressionResult{.rule = rule});
    if (const auto hit = hits_.find(rule.rule); hit != hits_.end()) {
      result.hits = hit->second.count;
      result.bytes = hit->second.bytes;
    }
    unlisted.erase(rule.rule);
  }
  for (const auto& [rule, hit] : unlisted) {
    if (hit.count > 0)
      results_.suppressions.push_back({{.rule = rule, .counted = true}, hit.count, hit.bytes});
  }
}

void Fold::warn_of_unused_rules() {
  constexpr std::size_t most_named = 10;
  std::vector<std::string> unused;
  for (const SuppressionRule& rule : results_.run.suppressions) {
    if (rule.counted && !rule.shipped && !hits_.contains(rule.rule)) {
      unused.push_back(fmt::format("{} ({}:{})", rule.rule, rule.file, rule.line));
    }
  }
  const std::size_t count = unused.size();
  if (count == 0) return;
  if (count > most_named) {
    unused.resize(most_named);
    unused.push_back(fmt::format("and {} more in results.json", count - most_named));
  }
  take(WarningRaised{fmt::format("{}{}: {}", count_of(count, "unused suppression rule"),
                                 results_.run.shard_count > 1 ? " in this shard" : "", join(unused, ", "))});
}

void Fold::warn_of_unseen_findings() {
  if (results_.run.shard_count > 1) return;
  for (const KnownFailure& known : results_.run.known) {
    if (!known.tests.empty() || results_.finding(known.finding) != nullptr) continue;
    take(WarningRaised{
        fmt::format("the known finding {} ({}) did not show in this run", known.finding, known.place)});
  }
}

Results Fold::finish() && {
  settle_tests();
  for (FindingResult& finding : results_.findings) apply_sightings(sightings_[finding.finding.id], finding);
  apply_excuses(results_);
  settle_suppressions();
  if (!results_.tests.empty()) {
    // Where tests did not run, nobody knows which rules they need.
    if (results_.end && results_.counts.not_run == 0 && results_.run.rerun_of.empty()) {
      warn_of_unused_rules();
      warn_of_unseen_findings();
    }
    if (results_.counts.skipped == results_.tests.size()) {
      take(WarningRaised{"every selected test skipped itself or is disabled, so nothing was tested"});
    }
  }
  return std::move(results_);
}

}  // namespace sanrun
