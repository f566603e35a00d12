#include "blame/observation.hpp"

#include <algorithm>

namespace sanrun {
namespace {

Step step_of(const TestRun& run) {
  const auto is_gpu_fault = [](const Finding& finding) {
    return finding.tool == Tool::gpu && !is_leak(finding);
  };
  Step step{
      .test = run.test,
      .status = run.status,
      .leak_check = run.leak_check,
      .has_error = !run.dropped.empty() || !std::ranges::all_of(run.findings, is_leak),
      .leaks = std::ranges::any_of(run.findings, is_leak),
      .was_clean_at_its_end = run.was_clean_at_its_end,
      .may_be_skip = run.may_be_skip,
      .has_recovered = !run.repetitions.red.empty() &&
                       run.repetitions.red.front() + run.repetitions.red.size() <= run.repetitions.count,
      .is_blocked = run.is_blocked};
  // Nothing works in the context that a GPU's fault leaves.
  step.is_repeatable =
      !run.is_blocked && !step.ends_process() && std::ranges::none_of(run.findings, is_gpu_fault);
  return step;
}

void add_details(Observation& seen, const TestRun& run) {
  for (const Finding& finding : run.findings)
    (is_leak(finding) ? seen.leaks : seen.errors)[run.test].push_back(finding.id);
  for (const Finding& finding : run.dropped) seen.errors[run.test].push_back(finding.id);
  if (seen.steps.back().ends_process() && run.repetitions.count > 1)
    seen.repetitions_survived[run.test] = run.repetitions.count - 1;
  if (run.dropped_by) seen.droppers[run.test] = *run.dropped_by;
  if (run.status == Status::not_run) seen.reasons_not_run[run.test] = run.message;
}

}  // namespace

bool Run::gives_result() const {
  const Step& own = step();
  if (own.status == Status::not_run || own.may_be_skip || own.may_end_process ||
      (was_let_down_by_gpu() && own.fails()))
    return false;
  return own.ends_process() || (own.leak_check == LeakCheck::done && !process->is_ambiguous);
}

void for_each_test(History history, const std::function<void(TestIndex, std::span<const Run>)>& visit) {
  std::vector<Run> runs;
  for (const Observation& process : history) {
    for (std::uint32_t position = 0; position < process.steps.size(); ++position)
      runs.push_back({&process, position});
  }
  if (runs.empty()) return;
  const auto test_of = [](const Run& run) { return run.step().test; };
  std::ranges::sort(runs, {}, [&](const Run& run) { return std::pair(test_of(run), run.process); });
  const TestIndex lowest = test_of(runs.front());
  std::vector<bool> is_reached(test_of(runs.back()) - lowest + 1);
  std::vector<std::span<const Run>> waiting;
  const auto reach = [&](TestIndex test) {
    if (is_reached[test - lowest]) return false;
    is_reached[test - lowest] = true;
    waiting.emplace_back(std::ranges::equal_range(runs, test, {}, test_of));
    return true;
  };
  const auto waits_for_another = [&](const Run& run) {
    return run.position > 0 && reach(run.process->steps[run.position - 1].test);
  };
  for (const Run& next : runs) {
    for (reach(test_of(next)); !waiting.empty();) {
      const std::span<const Run> own = waiting.back();
      if (std::ranges::any_of(own, waits_for_another)) continue;
      waiting.pop_back();
      visit(test_of(own.front()), own);
    }
  }
}

Observation observation_of(const Batch& batch, const ProcessOutcome& outcome) {
  Observation seen{.process = outcome.process,
                   .asked_for = batch.tests,
                   .leak_checks = batch.leak_checks,
                   .suites = outcome.suites,
                   .unproven_leaks = outcome.unproven_leaks,
                   .reach = outcome.reach,
                   .surroundings = outcome.surroundings,
                   .was_stopped = std::holds_alternative<Interrupted>(outcome.ending),
                   .is_ambiguous = outcome.is_ambiguous,
                   .hung_in_company = outcome.hung_in_company,
                   .is_of_repeating_run = batch.repetitions.has_value(),
                   .is_shortened = batch.is_shortened};
  std::set<TestIndex> first_blocked;
  for (const ProblemSeen& problem : outcome.problems) {
    if (problem.blocked_test) first_blocked.insert(*problem.blocked_test);
  }
  seen.steps.reserve(outcome.runs.size());
  for (const TestRun& run : outcome.runs) {
    const bool was_under_way =
        seen.was_stopped && &run == &outcome.runs.back() && run.status == Status::not_run;
    if (was_under_way && !run.is_red()) break;
    const Step step = step_of(run);
    if (run.may_be_end_of_previous && step.ends_process() && !seen.steps.empty())
      seen.steps.back().may_end_process = true;
    seen.steps.push_back(step);
    seen.steps.back().is_first_blocked = first_blocked.contains(run.test);
    add_details(seen, run);
  }
  seen.first_green =
      static_cast<std::size_t>(std::ranges::find_if_not(seen.steps, &Step::looks_red) - seen.steps.begin());
  for (const auto& [finding, place] : outcome.outside_findings) {
    // As the suspicions have it.
    seen.outside_findings.emplace(finding.quick_id.empty() ? finding.id : finding.quick_id, place.suite);
  }
  for (SuiteRun& suite : seen.suites) {
    suite.end_run = std::min(suite.end_run, seen.steps.size());
    suite.first_run = std::min(suite.first_run, suite.end_run);
  }
  if (outcome.stop == Stop::between_tests && !seen.was_stopped &&
      !outcome.surroundings.was_let_down_by_gpu() && !seen.suites.empty() && !seen.suites.back().has_ended) {
    // It has died in that tear-down, and would again.
    SuiteRun& last = seen.suites.back();
    last.has_ended = true;
    for (Step& step : std::span(seen.steps).subspan(last.first_run)) step.is_repeatable = false;
  }
  return seen;
}

}  // namespace sanrun
