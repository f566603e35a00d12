#include "journal/run_fold.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace sanrun {

void RunFold::add(const Event& event) {
  std::visit([this](const auto& alternative) { apply(alternative); }, event);
}

void RunFold::require_test(TestIndex test) const {
  if (test >= results_.tests.size()) throw std::out_of_range(fmt::format("there is no test {}", test));
}

void RunFold::require_binary(BinaryIndex binary) const {
  if (binary >= results_.binaries.size()) {
    throw std::out_of_range(fmt::format("there is no binary {}", binary));
  }
}

void RunFold::apply(const RunStarted& event) { results_.run = event; }

void RunFold::apply(const BinarySelected& event) {
  const auto binary = static_cast<BinaryIndex>(results_.binaries.size());
  const auto first = static_cast<TestIndex>(results_.tests.size());
  for (const TestCase& test : event.tests) results_.tests.emplace_back(test.name, binary, test.disabled);
  results_.binaries.push_back(
      {event.name, event.path, event.arguments, first, static_cast<TestIndex>(results_.tests.size())});
  results_.binaries.back().entry = event.entry;
  results_.binaries.back().fingerprint = event.fingerprint;
  results_.binaries.back().libraries_fingerprint = event.libraries_fingerprint;
  results_.binaries.back().environment = event.environment;
  results_.has_several_binaries = binary > 0;
}

void RunFold::apply(const ProcessStarted& event) {
  for (const TestIndex test : event.tests) require_test(test);
  if (!event.tests.empty()) require_binary(event.binary);  // a listing comes before its binary
  results_.processes[event.process] = event;
  results_.seconds = std::max(results_.seconds, event.at_seconds);
}

void RunFold::apply(const ProcessEnded& event) {
  results_.seconds = std::max(results_.seconds, event.at_seconds);
  const ProcessStarted* const process = results_.process(event.process);
  if (process == nullptr) return;
  for (const TestIndex test : event.other_order) require_test(test);
  results_.process_ends[event.process] = event;
  std::vector<TestIndex>& tests = results_.processes[event.process].tests;
  tests.resize(tests.size() - std::min<std::size_t>(tests.size(), event.tests_handed_over));
  if (event.startup_seconds > 0 && process->binary < results_.binaries.size()) {
    double& shortest = results_.binaries[process->binary].startup_seconds;
    if (shortest == 0 || event.startup_seconds < shortest) shortest = event.startup_seconds;
  }
  for (const SuppressionHit& hit : event.suppression_hits) {
    // A recheck would count a hit twice, but a rule that matched only there is still in use.
    SuppressionHit& sum = hits_[hit.rule];
    if (process->purpose != Purpose::batch) continue;
    sum.count += hit.count;
    sum.bytes += hit.bytes;
  }
}

void RunFold::apply(const AttemptSeen& event) {
  require_test(event.test);
  if (event.attempt.followed) require_test(*event.attempt.followed);
  TestResult& test = results_.tests[event.test];
  if (is_red(event.attempt.status) && results_.run.holds_whole_processes) test.withdraw_green_verdict();
  test.add(event.attempt);
}

void RunFold::apply(const VerdictReached& event) {
  require_test(event.test);
  require_test(event.verdict.drops_memory_of.value_or(event.test));
  for (const Clearing& clearing : event.verdict.cleared) require_test(clearing.test.value_or(event.test));
  results_.tests[event.test].decide(event.verdict);
}

void RunFold::apply(const FindingFound& event) {
  require_binary(event.binary);
  if (results_.finding_positions.emplace(event.finding.id, results_.findings.size()).second) {
    results_.findings.push_back(
        {.finding = event.finding, .binary = event.binary, .found_in = {event.binary}});
  }
}

void RunFold::apply(const FindingSighted& event) {
  require_binary(event.binary);
  if (event.test) require_test(*event.test);
  sightings_[event.id].push_back(event);
}

void RunFold::apply(const DeathReportSeen& event) {
  require_test(event.test);
  results_.tests[event.test].add_death_report(event.finding);
}

void RunFold::apply(const ProblemSeen& event) {
  if (event.binary) require_binary(*event.binary);
  if (event.blocked_test) require_test(*event.blocked_test);
  if (event.process) results_.processes_with_problems.insert(*event.process);
  problems_.push_back(event);
}

void RunFold::apply(const WarningRaised& event) {
  if (warned_.insert(event.text).second) results_.warnings.push_back(event.text);
}

void RunFold::apply(const RunEnded& event) {
  results_.end = event;
  results_.seconds = event.seconds;
}

void RunFold::settle_problems() {
  std::map<std::pair<std::optional<BinaryIndex>, std::string>, std::size_t> positions;
  for (const ProblemSeen& problem : problems_) {
    if (problem.blocked_test && std::ranges::count(results_.tests[*problem.blocked_test].verdict().cleared,
                                                   problem.process.value_or(0), &Clearing::process) > 0)
      continue;
    const auto [position, is_new] =
        positions.emplace(std::pair(problem.binary, problem.title), results_.problems.size());
    if (is_new) results_.problems.push_back({.problem = problem});
    ProblemResult& known = results_.problems[position->second];
    ++known.times;
    if (problem.kind == ProblemSeen::Kind::failure) known.problem.kind = problem.kind;
  }
}

void RunFold::settle_suppressions() {
  std::map<std::string, SuppressionHit> unlisted = hits_;
  for (const SuppressionRule& rule : results_.run.suppressions) {
    SuppressionResult& result = results_.suppressions.emplace_back(SuppressionResult{.rule = rule});
    if (const auto hit = hits_.find(rule.rule); hit != hits_.end()) {
      result.hits = hit->second.count;
      result.bytes = hit->second.bytes;
      result.is_used = true;
    }
    unlisted.erase(rule.rule);
  }
  for (const auto& [rule, hit] : unlisted) {
    if (hit.count > 0)
      results_.suppressions.push_back({{.rule = rule, .counted = true}, hit.count, hit.bytes, true});
  }
}

Results RunFold::finish() && {
  for (TestResult& test : results_.tests) {
    test.settle();
    if (!results_.run.holds_whole_processes) test.infer_clearings();
  }
  settle_problems();
  for (FindingResult& found : results_.findings) found.sightings = std::move(sightings_[found.finding.id]);
  for (const auto& [number, end] : results_.process_ends) {
    for (const std::string& id : end.loose_findings) {
      const auto position = results_.finding_positions.find(id);
      if (position != results_.finding_positions.end())
        results_.findings[position->second].loose_in.push_back(number);
    }
  }
  settle_suppressions();
  return std::move(results_);
}

}  // namespace sanrun
