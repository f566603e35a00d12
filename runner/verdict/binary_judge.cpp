#include "verdict/binary_judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "verdict/positions.hpp"

namespace sanrun {
namespace {

constexpr int most_times_again = 2;

bool is_plain_pass(const TestRun& run) {
  return run.status == Status::passed && run.findings.empty() && run.death_reports.empty();
}

bool was_interrupted(const ProcessOutcome& outcome) {
  return std::holds_alternative<Interrupted>(outcome.ending);
}

std::vector<TestIndex> unstarted_tests(const Batch& batch, const ProcessOutcome& outcome) {
  std::vector<TestIndex> started;
  started.reserve(outcome.runs.size());
  for (const TestRun& run : outcome.runs) started.push_back(run.test);
  std::ranges::sort(started);
  std::vector<TestIndex> unstarted;
  std::ranges::set_difference(batch.tests, started, std::back_inserter(unstarted));
  return unstarted;
}

}  // namespace

BinaryJudge::BinaryJudge(Ledger ledger, Schedule& schedule, const Policy& policy, Budget& budget,
                         bool start_up_fills_leak_table)
    : ledger_(std::move(ledger)),
      schedule_(&schedule),
      policy_(&policy),
      start_up_fills_leak_table_(start_up_fills_leak_table),
      rechecks_(ledger_, policy, budget, schedule.jobs()) {}

void BinaryJudge::process_progressed(const Batch& batch, const ProcessOutcome& so_far, std::size_t finished) {
  if (!is_first_verdict(batch.purpose)) return;
  Written& written = written_[so_far.process];
  for (; written.seen < finished; ++written.seen) {
    const TestRun& run = so_far.runs[written.seen];
    if (!run.is_red() || run.may_be_skip) continue;
    ledger_.attempt(so_far.process, run, written.first_red);
    written.first_red = written.first_red.value_or(run.test);
  }
  for (; written.checked < finished; ++written.checked) {
    const TestRun& run = so_far.runs[written.checked];
    if (run.leak_check == LeakCheck::pending) break;
    if (is_plain_pass(run) && run.leak_check == LeakCheck::done) {
      pass(so_far.process, run);
    } else {
      written.held_back.insert(run.test);
    }
  }
}

void BinaryJudge::process_ended(const Batch& batch, ProcessOutcome outcome) {
  const Written written = std::move(written_[outcome.process]);
  written_.erase(outcome.process);
  has_started_a_test_ = has_started_a_test_ || !outcome.runs.empty();

  child_reports_.sort_out(batch, outcome);
  for (TestRun& run : outcome.runs) take_death_reports(run);
  take_what_is_outside_tests(batch, outcome);
  if (outcome.cannot_check_leaks) abandon("the leak check cannot run");
  unseen_fixtures_.take_what_was_seen(outcome.fixtures);

  if (!is_first_verdict(batch.purpose)) {
    if (!was_interrupted(outcome)) take_further_runs(batch, outcome);
  } else if (const auto alone = child_reports_.needs_second_look(batch, outcome); alone && !abandoned_for_) {
    schedule_->add(*alone);
  } else {
    take_first_verdicts(batch, outcome, written);
  }
}

void BinaryJudge::take_further_runs(const Batch& batch, ProcessOutcome& outcome) {
  for (const ProcessOutcome::Blockage& blockage : outcome.blockages) {
    if (!blockage.follows_red_test) ledger_.problem(blockage.problem);
    // The framework calls them skipped, which would clear a suspect.
    const std::set<TestIndex> blocked(blockage.tests.begin(), blockage.tests.end());
    for (TestRun& run : outcome.runs) {
      if (blocked.contains(run.test) && !run.is_red()) run.status = Status::not_run;
    }
  }
  rechecks_.process_ended(batch, outcome);
  const bool was_cut_off = !outcome.runs.empty() && outcome.stop != Stop::after_last_test;
  if (batch.purpose == Purpose::fixtures && (was_cut_off || outcome.selection_failed))
    unseen_fixtures_.insist_on(unstarted_tests(batch, outcome));
}

void BinaryJudge::process_voided(const Batch& batch, const ProcessOutcome& outcome,
                                 const std::string& reason) {
  const Written written = std::move(written_[outcome.process]);
  written_.erase(outcome.process);
  const auto keep_host_error = [&](const Finding& finding) {
    if (finding.tool != Tool::gpu && !is_leak(finding)) ledger_.found(finding);
  };
  std::vector<TestIndex> passed;
  for_each_run(outcome, [&](const TestRun& run, const Position& position) {
    if (written.has_pass_of(run, position.index) && !run.is_red() && run.leak_check == LeakCheck::done)
      passed.push_back(run.test);
    if (!run.is_red()) return;
    ledger_.attempt(outcome.process, {.test = run.test, .seconds = run.seconds, .message = reason},
                    std::nullopt);
    std::ranges::for_each(run.findings, keep_host_error);
  });
  std::ranges::for_each(outcome.outside_findings, keep_host_error, &OutsideFinding::finding);
  std::ranges::for_each(outcome.loose_findings, keep_host_error);
  // Their passes stand, but nothing else that the process showed does.
  unseen_fixtures_.insist_on(passed);
  std::ranges::sort(passed);
  Batch rest = batch;
  rest.is_early = false;
  std::erase_if(rest.tests, [&](TestIndex test) { return std::ranges::binary_search(passed, test); });
  schedule_->add(std::move(rest));
}

void BinaryJudge::spare_last_test(const Batch& batch, ProcessOutcome& outcome, const std::string& reason) {
  TestRun& run = outcome.runs.back();
  for (const Finding& finding : std::exchange(run.findings, {})) ledger_.found(finding);
  run.status = Status::not_run;
  run.message = reason;
  ledger_.attempt(outcome.process, run, std::nullopt);
  ledger_.warn(fmt::format("{} ran again alone, because {}", ledger_.id_of(run.test), reason));
  schedule_->add(
      {.binary = batch.binary, .purpose = Purpose::again, .tests = {run.test}, .runs_alone = true});
}

void BinaryJudge::take_what_is_outside_tests(const Batch& batch, const ProcessOutcome& outcome) {
  for (const OutsideFinding& outside : outcome.outside_findings) ledger_.sighting(outcome.process, outside);
  for (const auto& [test, finding] : outcome.advisories)
    ledger_.sightings(outcome.process, {.test = test, .findings = {finding}});
  for (const Finding& finding : outcome.loose_findings) ledger_.found(finding);
  for (const ProblemSeen& problem : outcome.problems) ledger_.problem(problem);
  if (!is_first_verdict(batch.purpose)) return;
  for (const std::string& warning : outcome.warnings) ledger_.warn(warning);
}

void BinaryJudge::take_death_reports(TestRun& run) {
  // A death test that failed has the report in its message, and may only have inherited a leak.
  if (is_red(run.status)) run.death_reports.clear();
  if (!policy_->death_reports_fail) return;
  for (DeathReport& report : std::exchange(run.death_reports, {}))
    run.findings.push_back(std::move(report.finding));
}

bool BinaryJudge::needs_split(const ProcessOutcome& outcome) {
  if (outcome.leak_limit_reached && (start_up_fills_leak_table_ || outcome.runs.size() == 1)) {
    ledger_.warn(fmt::format(
        "{} reached LeakSanitizer's limit of 5000 leaking stacks, suppressed ones included: more leaks may "
        "be hidden",
        start_up_fills_leak_table_ ? ledger_.binary_name() : ledger_.id_of(outcome.runs.front().test)));
    return false;
  }
  return outcome.runs.size() > 1 && (outcome.leak_limit_reached || !outcome.loose_findings.empty() ||
                                     !outcome.loose_child_findings.empty() || outcome.has_loose_skip);
}

void BinaryJudge::take_first_verdicts(const Batch& batch, const ProcessOutcome& outcome,
                                      const Written& written) {
  rechecks_.count_work(outcome);
  std::set<TestIndex> blocked = take_blockages(outcome);
  const bool splits = needs_split(outcome);
  std::shared_ptr<const History> history;
  std::vector<TestIndex> unchecked;
  std::vector<TestIndex> to_split;

  for_each_run(outcome, [&](const TestRun& run, const Position& position) {
    if (blocked.contains(run.test) && !run.is_red()) return;
    const bool ended_process = position.is_last && outcome.stop == Stop::in_test;
    const bool is_written = written.has_pass_of(run, position.index);
    if (splits && !ended_process) to_split.push_back(run.test);

    // Without the probe, a death test fails merely because its child's report went to a file.
    const bool may_be_false = splits && !ended_process && !outcome.loose_child_findings.empty();
    if (run.is_red() && !may_be_false) {
      if (!history) history = history_of(outcome);
      ledger_.attempt(outcome.process, run, position.followed);
      ledger_.sightings(outcome.process, run);
      rechecks_.add(run, position, history);
      if (batch.check_every_test && !splits && !fails_itself(run) && seen_leaking_.contains(run.test))
        rechecks_.leaked_again(run, position);
    } else if (run.status == Status::not_run) {
      ledger_.not_run({run.test}, run.message);
    } else if (splits || run.leak_check != LeakCheck::done) {
      if (is_written) ledger_.not_run({run.test}, "a later leak check has cast doubt on it");
      if (!splits) unchecked.push_back(run.test);
      if (run.leak_check != LeakCheck::pending && run.leak_check != LeakCheck::done)
        seen_leaking_.insert(run.test);
    } else if (!is_written) {
      pass(outcome.process, run);
    }
  });

  if (was_interrupted(outcome)) return;
  split(to_split);
  run_again(unchecked, "no leak check covered it: each of its processes ended before one");
  unseen_fixtures_.take_what_was_missed(outcome.fixtures);
  std::vector<TestIndex> unstarted = unstarted_tests(batch, outcome);
  std::erase_if(unstarted, [&](TestIndex test) { return blocked.contains(test); });
  if (!unstarted.empty()) take_unstarted(batch, outcome, std::move(unstarted));
}

std::set<TestIndex> BinaryJudge::take_blockages(const ProcessOutcome& outcome) {
  std::set<TestIndex> blocked;
  for (const ProcessOutcome::Blockage& blockage : outcome.blockages) {
    blocked.insert(blockage.tests.begin(), blockage.tests.end());
    // After a red test the set-up may be a victim, like any test. A fresh process tells.
    const bool gets_second_chance = blockage.follows_red_test && !blockage.tests.empty() &&
                                    !times_again_.contains(blockage.tests.front());
    if (gets_second_chance) {
      run_again(blockage.tests, blockage.problem.title);
    } else {
      ledger_.problem(blockage.problem);
      ledger_.not_run(blockage.tests, blockage.problem.title);
    }
  }
  return blocked;
}

void BinaryJudge::take_unstarted(const Batch& batch, const ProcessOutcome& outcome,
                                 std::vector<TestIndex> tests) {
  const bool made_headway = tests.size() < batch.tests.size();
  if (abandoned_for_) {
    ledger_.not_run(tests, *abandoned_for_);
  } else if (outcome.skipped_everything) {
    const std::string reason = "the global set-up skipped every test";
    const Status status = policy_->allow_skipped ? Status::skipped : Status::not_run;
    for (const TestIndex test : tests) ledger_.verdict(test, {.status = status, .reason = reason});
    if (policy_->allow_skipped) return;
    ledger_.problem({.kind = ProblemSeen::Kind::no_verdict,
                     .process = outcome.process,
                     .title = "no test started: " + reason,
                     .detail = *outcome.skipped_everything,
                     .remedy = "Give the tests what they need, or pass --allow-skipped."});
  } else if (outcome.stop == Stop::in_start_up && !has_started_a_test_) {
    abandon("the binary did not get through its start-up");
    ledger_.not_run(tests, *abandoned_for_);
  } else if (outcome.selection_failed || (made_headway && outcome.stop != Stop::after_last_test)) {
    schedule_->add({.binary = batch.binary, .purpose = batch.purpose, .tests = std::move(tests)});
  } else if (outcome.stop == Stop::in_test && tests.size() > 1) {
    // A test that was not asked for ended the process: some name's pattern also selects it.
    split(tests);
  } else {
    run_again(tests, "the binary lists it, but did not run it when asked to");
  }
}

void BinaryJudge::pass(ProcessNumber process, const TestRun& run) {
  if (rechecks_.knows(run.test)) return;
  ledger_.attempt(process, run, std::nullopt);
  for (const DeathReport& report : run.death_reports) ledger_.death_report(run.test, report);
  ledger_.verdict(run.test, {.status = run.status});
}

void BinaryJudge::split(const std::vector<TestIndex>& tests) {
  if (abandoned_for_) {
    ledger_.not_run(tests, *abandoned_for_);
    return;
  }
  std::vector<TestIndex> sorted = tests;
  std::ranges::sort(sorted);
  const auto middle = sorted.begin() + static_cast<std::ptrdiff_t>(sorted.size() / 2);
  schedule_->add({.binary = ledger_.binary(), .purpose = Purpose::again, .tests = {middle, sorted.end()}});
  schedule_->add({.binary = ledger_.binary(), .purpose = Purpose::again, .tests = {sorted.begin(), middle}});
}

void BinaryJudge::run_again(const std::vector<TestIndex>& tests, const std::string& reason) {
  for (const TestIndex test : tests) {
    if (rechecks_.knows(test)) continue;
    if (!abandoned_for_ && ++times_again_[test] <= most_times_again) {
      again_.push_back(test);
      continue;
    }
    ledger_.not_run({test}, abandoned_for_.value_or(reason));
  }
}

void BinaryJudge::abandon(const std::string& reason) {
  abandoned_for_ = reason;
  std::vector<TestIndex> tests = schedule_->withdraw(ledger_.binary());
  tests.insert(tests.end(), again_.begin(), again_.end());
  again_.clear();
  ledger_.not_run(tests, reason);
}

void BinaryJudge::cannot_run(const Batch& batch, const std::string& reason) {
  if (is_first_verdict(batch.purpose)) {
    ledger_.not_run(batch.tests, reason);
  } else if (batch.purpose == Purpose::fixtures && !abandoned_for_) {
    ledger_.problem({.kind = ProblemSeen::Kind::no_verdict,
                     .title = "a tear-down that was cut off could not be run again: " + reason});
  } else {
    rechecks_.give_up();
  }
}

void BinaryJudge::rule_out(const ProblemSeen& problem, const std::vector<Finding>& findings) {
  for (const Finding& finding : findings) {
    ledger_.sighting(problem.process.value_or(0), {finding, "", "while it listed its tests"});
  }
  ledger_.problem(problem);
  abandon(problem.title);
}

// The groups come first in a round, and take longest.
void BinaryJudge::add_round(std::vector<Batch> round) {
  for (; !round.empty(); round.pop_back()) schedule_->add(std::move(round.back()));
}

// A red test may poison its process, so the green ones get their own.
void BinaryJudge::plan_unseen_fixtures() {
  std::map<bool, std::vector<TestIndex>> by_redness;
  for (const TestIndex test : unseen_fixtures_.take_tests())
    by_redness[ledger_.red_verdict(test) != nullptr].push_back(test);
  for (auto& [are_red, tests] : by_redness)
    schedule_->add({.binary = ledger_.binary(), .purpose = Purpose::fixtures, .tests = std::move(tests)});
}

void BinaryJudge::plan_more() {
  if (abandoned_for_) return;
  if (again_.empty()) {
    std::vector<Batch> round = rechecks_.plan_round();
    // Last, since a recheck may see them anyway.
    if (round.empty() && !rechecks_.is_running_early()) plan_unseen_fixtures();
    return add_round(std::move(round));
  }
  Batch again{.binary = ledger_.binary(), .purpose = Purpose::again, .tests = std::exchange(again_, {})};
  again.check_every_test = std::ranges::any_of(
      again.tests, [&](TestIndex test) { return times_again_.at(test) == most_times_again; });
  std::ranges::sort(again.tests);
  if (!std::ranges::all_of(again.tests, [&](TestIndex test) { return seen_leaking_.contains(test); }))
    return schedule_->add(std::move(again));

  // The batch that proves what a crash left suspected is also the recheck of all leaks.
  again.check_every_test = true;
  for (const TestIndex test : rechecks_.leakers_to_recheck()) {
    if (seen_leaking_.insert(test).second) again.tests.push_back(test);
  }
  std::ranges::sort(again.tests);
  add_round(rechecks_.plan_round_with(std::move(again)));
}

void BinaryJudge::stop() {
  rechecks_.give_up();
  for (const Finding& finding : child_reports_.take_unexplained()) ledger_.found(finding);
}

}  // namespace sanrun
