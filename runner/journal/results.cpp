#include "journal/results.hpp"

#include <algorithm>

namespace sanrun {

void TestCounts::add(const TestResult& test) {
  const Verdict& verdict = test.verdict();
  if (verdict.flaky) ++flaky;
  if (test.was_cleared()) ++cleared;
  switch (verdict.status) {
    case Status::passed:
      ++passed;
      break;
    case Status::skipped:
      ++skipped;
      break;
    case Status::not_run:
      ++not_run;
      break;
    case Status::failed:
      ++failed;
      break;
    case Status::crashed:
      ++crashed;
      break;
    case Status::timeout:
      ++timeout;
      break;
  }
}

std::string describe(const Scope& scope) {
  return (scope.suite.empty() ? "the tests" : "suite " + scope.suite) +
         (scope.arch.empty() ? "" : " on " + scope.arch);
}

std::string Results::id_of(const TestResult& test) const {
  const BinaryResult& binary = binaries.at(test.binary());
  return binary.id_prefix + test_id(binary.name, test.name());
}

const RunStarted& Results::run_of(BinaryIndex binary) const {
  return is_merged ? runs.at(binaries.at(binary).run).start : run;
}

const RunStarted* Results::run_of(const ProblemResult& problem) const {
  if (!is_merged) return &run;
  return problem.run ? &runs.at(*problem.run).start : nullptr;
}

const RunResult* Results::run_with(ProcessNumber process) const {
  const auto next = std::ranges::lower_bound(runs, process, {}, &RunResult::processes_before);
  return next == runs.begin() ? nullptr : &*std::prev(next);
}

std::span<const TestIndex> Results::tests_started_in(ProcessNumber number) const {
  const auto ended = process_ends.find(number);
  if (ended == process_ends.end()) return {};
  if (!ended->second.other_order.empty()) return ended->second.other_order;
  const std::vector<TestIndex>& batch = processes.at(number).tests;
  return std::span(batch).first(std::min<std::size_t>(batch.size(), ended->second.tests_started));
}

std::span<const TestIndex> Results::tests_up_to(const ProcessStarted& process, TestIndex last) const {
  for (const auto order : {tests_started_in(process.process), std::span(process.tests)}) {
    if (const auto found = std::ranges::find(order, last); found != order.end())
      return {order.begin(), found + 1};
  }
  return process.tests;
}

std::string_view Results::baseline_state(TestIndex test) const {
  if (!baseline) return {};
  return baseline->known_tests.contains(test) ? "known" : "new";
}

std::string_view Results::baseline_state(const FindingResult& found) const {
  if (!baseline) return {};
  return baseline->known_findings.contains(found.finding.id) ? "known" : "new";
}

std::optional<Excuse> Results::excuse_of(TestIndex test) const {
  const auto found = excused_tests.find(test);
  return found == excused_tests.end() ? std::nullopt : std::optional(found->second);
}

std::vector<TestIndex> Results::red_without_finding() const {
  std::vector<TestIndex> red;
  for (TestIndex index = 0; index < tests.size(); ++index) {
    const Verdict& verdict = tests[index].verdict();
    // A finding that does not gate is no account of a test that does.
    const auto explains = [&](const std::string& id) {
      const FindingResult* const found = finding(id);
      return found != nullptr && (!found->excuse || excused_tests.contains(index));
    };
    if (is_red(verdict.status) && std::ranges::none_of(verdict.findings, explains)) red.push_back(index);
  }
  std::ranges::sort(red, {}, [&](TestIndex test) { return std::pair(excused_tests.contains(test), test); });
  return red;
}

const FindingResult* Results::finding(const std::string& id) const {
  const auto found = finding_positions.find(id);
  return found == finding_positions.end() ? nullptr : &findings.at(found->second);
}

const ProcessStarted* Results::process(ProcessNumber number) const {
  const auto found = processes.find(number);
  return found == processes.end() ? nullptr : &found->second;
}

}  // namespace sanrun
