#include "engine/completion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "gpu_faults/gpu_reports.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

void apply_death_report_policy(TestRun& run, const Policy& policy) {
  // A death test that failed has the report in its message, and may only have inherited a leak.
  if (is_red(run.status)) run.death_reports.clear();
  if (!policy.death_reports_fail) return;
  for (DeathReport& report : std::exchange(run.death_reports, {}))
    run.findings.push_back(std::move(report.finding));
}

// The framework calls such tests skipped, or never gets to them.
void add_blocked_runs(ProcessOutcome& outcome) {
  for (ProcessOutcome::FailedSetUp& set_up : std::exchange(outcome.failed_set_ups, {})) {
    std::set<TestIndex> unstarted(set_up.tests.begin(), set_up.tests.end());
    const auto block = [&](TestRun& run) {
      run.status = Status::not_run;
      run.is_blocked = true;
      run.message = set_up.problem.title;
      if (!set_up.problem.blocked_test) set_up.problem.blocked_test = run.test;
    };
    for (TestRun& run : outcome.runs) {
      if (unstarted.erase(run.test) != 0 && run.status == Status::skipped && !run.is_red()) block(run);
    }
    for (const TestIndex test : unstarted) block(outcome.runs.emplace_back(TestRun{.test = test}));
    outcome.problems.push_back(std::move(set_up.problem));
  }
}

void add_runs_that_were_all_skipped(ProcessOutcome& outcome, const Batch& batch, const Policy& policy) {
  const std::string reason = "the global set-up skipped every test";
  for (const TestIndex test : batch.tests) {
    outcome.runs.push_back({.test = test,
                            .status = policy.allow_skipped ? Status::skipped : Status::not_run,
                            .leak_check = LeakCheck::done,
                            .message = reason});
  }
  if (policy.allow_skipped) return;
  outcome.problems.push_back({.kind = ProblemSeen::Kind::no_verdict,
                              .process = outcome.process,
                              .title = "no test started: " + reason,
                              .detail = *outcome.skipped_everything,
                              .remedy = "Give the tests what they need, or pass --allow-skipped."});
}

// A sick or crowded GPU fails set-ups, faults, and keeps things from being released. Errors on the host are
// still bugs, unless they follow a refused allocation.
void set_aside_doings_of_gpu(ProcessOutcome& outcome) {
  bool follows_refusal = false;
  const auto is_set_aside = [&](const Finding& finding) {
    if (finding.tool != Tool::gpu && !is_leak(finding) && !follows_refusal) return false;
    outcome.set_aside.push_back(finding.kind);
    return true;
  };
  const bool is_refusal_placed = std::ranges::any_of(outcome.runs, &TestRun::lacked_gpu_memory);
  for (TestRun& run : outcome.runs) {
    follows_refusal = outcome.surroundings.was_crowded && (run.lacked_gpu_memory || !is_refusal_placed);
    if (std::erase_if(run.findings, is_set_aside) > 0) run.status = std::max(run.status, Status::failed);
    run.dropped_by.reset();
  }
  follows_refusal = outcome.surroundings.was_crowded && !is_refusal_placed;
  std::erase_if(outcome.outside_findings,
                [&](const OutsideFinding& outside) { return is_set_aside(outside.finding); });
  std::erase_if(outcome.loose_findings, is_set_aside);
  for (const ProblemSeen& problem : std::exchange(outcome.problems, {}))
    outcome.set_aside.push_back(problem.title);
  for (const auto& set_up : std::exchange(outcome.failed_set_ups, {})) {
    outcome.set_aside.push_back(set_up.problem.title);
    for (TestRun& run : outcome.runs) {
      if (std::ranges::binary_search(set_up.tests, run.test)) run.leak_check = LeakCheck::pending;
    }
  }
  outcome.advisories.clear();
  outcome.skipped_everything.reset();
}

// sanrun's own selection went wrong, and it has ended the process for that. Errors on the host are still
// bugs.
void set_aside_what_followed_a_stray(ProcessOutcome& outcome, const Batch& batch) {
  const auto first_stray = std::ranges::mismatch(outcome.runs, batch.tests, {}, &TestRun::test).in1;
  for (const TestRun& run : std::span(first_stray, outcome.runs.end())) {
    if (run.is_red()) outcome.set_aside.push_back(run.message);
    for (const Finding& finding : run.findings) {
      if (!is_leak(finding)) outcome.outside_findings.push_back({finding, {Place::Kind::stray_test}});
    }
  }
  outcome.runs.erase(first_stray, outcome.runs.end());
  for (const ProblemSeen& problem : std::exchange(outcome.problems, {}))
    outcome.set_aside.push_back(problem.title);
  outcome.failed_set_ups.clear();
  outcome.warnings.clear();
  outcome.ending = Interrupted{};
}

// The refusal is then the result: a list of findings would pass for the whole.
void set_aside_reports_of_ranks(ProcessOutcome& outcome) {
  for (const OutsideFinding& outside : std::exchange(outcome.outside_findings, {})) {
    outcome.set_aside.push_back(outside.finding.kind);
    outcome.problems.back().detail += outside.finding.text + "\n";
  }
}

// A test that first fails in a later repetition has run behind all the others, and any may be the cause.
void put_late_failures_last(ProcessOutcome& outcome) {
  const auto first_failure = [](const TestRun& run) -> std::uint64_t {
    const bool fails = is_red(run.status) || !std::ranges::all_of(run.findings, is_leak);
    if (!fails || run.repetitions.red.empty()) return 1;
    return run.status == Status::crashed || run.status == Status::timeout
               ? run.repetitions.count + (run.repetitions.count > 1 ? 1 : 0)
               : run.repetitions.red.front();
  };
  std::multimap<std::uint64_t, TestRun> sorted;
  for (TestRun& run : std::exchange(outcome.runs, {})) {
    const std::uint64_t repetition = first_failure(run);
    sorted.emplace(repetition, std::move(run));
  }
  for (auto& [repetition, run] : sorted) outcome.runs.push_back(std::move(run));
}

void give_dropped_leaks_to_droppers(ProcessOutcome& outcome) {
  for (TestRun& run : outcome.runs) {
    if (std::ranges::none_of(run.findings, is_leak)) run.dropped_by.reset();
    if (!run.dropped_by) continue;
    const auto dropper = std::ranges::find(outcome.runs, *run.dropped_by, &TestRun::test);
    std::ranges::copy_if(run.findings, std::back_inserter(dropper->dropped), is_leak);
  }
}

// A hang resets the GPU, and at times its neighbours, under every process that uses them.
bool has_hung_in_company(const ProcessOutcome& outcome) {
  if (outcome.runs.empty()) return false;
  const TestRun& last = outcome.runs.back();
  const auto is_hang = [](const Finding& finding) { return finding.kind == gpu_hang_kind; };
  if (!std::ranges::all_of(last.findings, is_hang)) return false;
  return last.findings.empty() ? outcome.surroundings.shared_a_device && last.status == Status::timeout
                               : outcome.surroundings.had_company;
}

void weigh_ambiguity(ProcessOutcome& outcome, const Batch& batch, const ObservedBinary& binary) {
  const bool can_be_split = batch.tests.size() > 1 && outcome.runs.size() > 1;
  const bool may_hide_leaks = outcome.leak_limit_reached && can_be_split && !binary.start_up_fills_leak_table;
  if (outcome.leak_limit_reached && !may_hide_leaks) {
    outcome.warnings.push_back(fmt::format(
        "{} reached LeakSanitizer's limit of 5000 leaking stacks, suppressed ones included: more leaks may "
        "be hidden",
        binary.start_up_fills_leak_table || outcome.runs.empty() ? binary.name
                                                                 : binary.id_of(outcome.runs.front().test)));
  }
  const bool has_child_reports = !outcome.loose_child_findings.empty();
  outcome.is_ambiguous = may_hide_leaks || has_child_reports ||
                         (can_be_split && (!outcome.loose_findings.empty() || outcome.has_loose_skip));
  for (TestRun& run : outcome.runs) {
    // Without the probe, a death test fails merely because its child's report went to a file.
    if (!has_child_reports || run.status != Status::failed || !contains(run.message, "Death test: "))
      continue;
    run.status = Status::not_run;
    run.may_be_skip = false;
  }
}

Reach reach_of(const ProcessOutcome& outcome) {
  const bool is_past_a_last_test =
      outcome.stop == Stop::after_last_test || outcome.stop == Stop::between_tests;
  if (!is_past_a_last_test || std::holds_alternative<Interrupted>(outcome.ending) ||
      outcome.surroundings.was_let_down_by_gpu() || outcome.exit_code_is_in_doubt)
    return Reach::cut_off;
  const auto is_unchecked = [](const TestRun& run) {
    return is_green(run.status) && run.leak_check != LeakCheck::done;
  };
  return outcome.is_ambiguous || std::ranges::any_of(outcome.runs, is_unchecked) ? Reach::unclear
                                                                                 : Reach::whole;
}

}  // namespace

void complete_outcome(ProcessOutcome& outcome, const Batch& batch, const ObservedBinary& binary,
                      const Policy& policy) {
  for (TestRun& run : outcome.runs) apply_death_report_policy(run, policy);
  if (outcome.has_strayed) set_aside_what_followed_a_stray(outcome, batch);
  if (outcome.has_several_processes && !outcome.problems.empty()) set_aside_reports_of_ranks(outcome);
  if (outcome.surroundings.was_let_down_by_gpu()) set_aside_doings_of_gpu(outcome);
  if (batch.repetitions > 1) put_late_failures_last(outcome);
  outcome.hung_in_company = has_hung_in_company(outcome);
  weigh_ambiguity(outcome, batch, binary);
  add_blocked_runs(outcome);
  if (outcome.skipped_everything && outcome.runs.empty())
    add_runs_that_were_all_skipped(outcome, batch, policy);
  give_dropped_leaks_to_droppers(outcome);
  outcome.reach = reach_of(outcome);
}

}  // namespace sanrun
