#include "engine/binary_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "blame/rechecks.hpp"
#include "blame/witnesses.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

std::vector<TestIndex> unstarted_tests(const Batch& batch, const Observation& process) {
  const std::vector<TestIndex> started = tests_among(process.steps, [](const Step&) { return true; });
  std::vector<TestIndex> unstarted;
  std::ranges::set_difference(batch.tests, started, std::back_inserter(unstarted));
  return unstarted;
}

bool is_settled(const Suspect& suspect) { return suspect.stays_red() || is_green(suspect.verdict.status); }

}  // namespace

BinaryRun::BinaryRun(ObservedBinary binary, Repeater repeater, SharedByBinaries& shared)
    : shared_(&shared),
      recorder_(*shared.sink, std::move(binary), shared.sightings),
      repeater_(std::move(repeater)),
      has_step_(recorder_.binary().tests->all().size()),
      has_plain_pass_(has_step_.size()) {}

void BinaryRun::process_progressed(const ProcessOutcome& so_far, std::size_t finished) {
  for (const TestIndex test : recorder_.record_so_far(so_far, finished)) {
    if (!has_step_[place_of(test)]) announce(test, {.status = Status::passed});
  }
}

void BinaryRun::process_ended(const Batch& batch, ProcessOutcome outcome, ProcessEnded end) {
  if (batch.purpose == Purpose::naming) {
    recorder_.record_errors_of(outcome, batch.keeps_libraries);
    end.set_aside = {"its leaks, and how its tests ended"};
    shared_->sink->record(std::move(end));
    return release_held_process(batch.names_leaks_of, outcome);
  }
  child_reports_.sort_out(batch, outcome);
  std::optional<Batch> naming = recorder_.binary().may_run_again
                                    ? namings_[batch.repetitions].launch_for(batch, outcome)
                                    : std::nullopt;
  if (!naming) return add_to_history({batch, std::move(outcome), std::move(end)});
  held_[naming->names_leaks_of] = {batch, std::move(outcome), std::move(end)};
  shared_->schedule->add(std::move(*naming));
}

void BinaryRun::release_held_process(ProcessNumber number, const ProcessOutcome& whole_stacks) {
  auto held = held_.extract(number);
  if (!held) return;
  namings_[held.mapped().batch.repetitions].learn(held.mapped().outcome, whole_stacks);
  add_to_history(std::move(held.mapped()));
}

// Their launches were refused or stopped.
void BinaryRun::release_held_processes() {
  while (!held_.empty()) release_held_process(held_.begin()->first, {});
}

void BinaryRun::add_to_history(HeldProcess process) {
  auto& [batch, outcome, end] = process;
  namings_[batch.repetitions].rename(outcome);
  shared_->on_named_outcome(index(), outcome);
  complete_outcome(outcome, batch, recorder_.binary(), shared_->policy);
  recorder_.record_process(batch, outcome, std::move(end));
  history_.push_back(observation_of(batch, outcome));
  has_news_ = true;
  announce_first_verdicts();

  const auto has_steps = [](const Observation& observed) { return !observed.steps.empty(); };
  if (outcome.cannot_check_leaks) {
    abandon("the leak check cannot run");
  } else if (outcome.has_several_processes) {
    abandon("several processes ran the tests at once");
  } else if (outcome.stop == Stop::in_start_up && !history_.back().was_stopped &&
             !outcome.surroundings.was_let_down_by_gpu() && std::ranges::none_of(history_, has_steps)) {
    abandon("the binary did not get through its start-up");
  }
  if (batch.purpose == Purpose::batch) reschedule_unstarted(batch, outcome);
  if (outcome.surroundings.was_crowded) repeat_alone(batch);
  for (Batch& again : repeater_.batches_after(batch, outcome)) shared_->schedule->defer(std::move(again));
}

// The same tests in the same order both clear its failures and witness its passes.
void BinaryRun::repeat_alone(const Batch& batch) {
  Batch again = batch;
  again.company = Company::none;
  if (batch.purpose == Purpose::batch) {
    again.purpose = Purpose::recheck;
    again.tests.clear();
    std::ranges::set_difference(batch.tests, unstarted_tests(batch, history_.back()),
                                std::back_inserter(again.tests));
  }
  if (!again.tests.empty()) shared_->schedule->add(std::move(again));
}

// So that a long run tells its results as it goes.
void BinaryRun::announce_first_verdicts() {
  const Verdicts verdicts = verdicts_of(std::span(history_).last(1), shared_->policy.retries);
  for (const auto& [test, status] : verdicts.untroubled) {
    if (!has_step_[place_of(test)]) announce(test, {.status = status});
  }
  for (const auto& [test, suspect] : verdicts.suspects) {
    // A red attempt has withdrawn any green verdict.
    has_plain_pass_[place_of(test)] = false;
    if (const auto earlier = announced_.find(test);
        earlier != announced_.end() && !is_red(earlier->second.status))
      announced_.erase(earlier);
    if (!has_step_[place_of(test)] && suspect.stays_red() && suspect.leak.open.empty())
      announce(test, suspect.verdict);
  }
  for (const Step& step : history_.back().steps) has_step_[place_of(step.test)] = true;
}

void BinaryRun::reschedule_unstarted(const Batch& batch, const ProcessOutcome& outcome) {
  Batch rest{
      .binary = index(), .tests = unstarted_tests(batch, history_.back()), .leak_checks = batch.leak_checks};
  if (rest.tests.empty()) return;
  const bool is_not_their_doing =
      history_.back().was_stopped || outcome.selection_failed || outcome.surroundings.was_let_down_by_gpu();
  const bool is_stuck = rest.tests.size() == batch.tests.size() && !is_not_their_doing;
  if (is_stuck && outcome.stop == Stop::in_test && rest.tests.size() > 1) {
    // A test that was not asked for ended the process: some name's pattern also selects it.
    const auto middle = rest.tests.begin() + static_cast<std::ptrdiff_t>(rest.tests.size() / 2);
    shared_->schedule->add({.binary = index(), .tests = {middle, rest.tests.end()}});
    shared_->schedule->add({.binary = index(), .tests = {rest.tests.begin(), middle}});
  } else if (!is_stuck || passed_over_.insert(rest.tests.front()).second) {
    shared_->schedule->add(std::move(rest));
  } else {
    leave_out(rest.tests, "the binary lists it, but did not run it when asked to");
  }
}

void BinaryRun::plan_round() {
  release_held_processes();
  if (!shared_->schedule->is_quiet(index())) return;
  if (abandoned_for_ || is_finished_) return finish();
  is_rechecking_ = true;
  has_news_ = false;
  const Verdicts verdicts = verdicts_of(history_, shared_->policy.retries);
  announce_settled(verdicts);
  const auto choose = [&](std::vector<Experiment> experiments) {
    return shared_->budget.choose(index(), std::move(experiments), shared_->schedule->costs_of(index()));
  };
  std::vector<Batch> round = choose(rechecks_for(history_, verdicts, shared_->policy));
  if (round.empty()) {
    // Last, since a recheck may see as much.
    const auto has = [&](auto holds) {
      return std::ranges::any_of(verdicts.suspects,
                                 [&](const auto& one) { return holds(one.second.verdict.status); });
    };
    shared_->is_red =
        shared_->is_red || has(is_red) || recorder_.has_red_finding() || recorder_.has_problem();
    const bool lacks_tests = has_tests_left_ || has([](Status status) { return status == Status::not_run; });
    const bool is_red_anyway = lacks_tests || (shared_->is_red && !shared_->policy.red_may_be_excused);
    round = choose(witnesses_for(history_, verdicts, is_red_anyway));
    if (round.empty() && !lacks_tests) round = choose(witnesses_of_repetitions(history_, verdicts));
    if (round.empty() && !is_red_anyway) record_unprovable_leak();
    if (round.empty()) record_unwitnessed_repetitions(verdicts);
  }
  if (round.empty()) return finish();
  for (; !round.empty(); round.pop_back()) shared_->schedule->add(std::move(round.back()));
}

void BinaryRun::plan_ahead(std::span<const Batch* const> running) {
  if (!is_rechecking_ || abandoned_for_ || !std::exchange(has_news_, false)) return;
  // A witness or a rest can bring any number of new suspects, which then share their groups.
  if (!std::ranges::all_of(running, [](const Batch* batch) { return batch->purpose == Purpose::recheck; }))
    return;
  const auto is_running = [&](TestIndex test) {
    return std::ranges::any_of(
        running, [&](const Batch* batch) { return std::ranges::binary_search(batch->tests, test); });
  };
  std::vector<Experiment> experiments =
      rechecks_for(history_, verdicts_of(history_, shared_->policy.retries), shared_->policy);
  std::erase_if(experiments,
                [&](const Experiment& one) { return std::ranges::any_of(one.batch.tests, is_running); });
  for (Batch& batch :
       shared_->budget.choose_early(index(), std::move(experiments), shared_->schedule->costs_of(index())))
    shared_->schedule->append(std::move(batch));
}

void BinaryRun::record_unprovable_leak() {
  const std::optional<ProcessNumber> process = process_with_unprovable_leak(history_);
  if (!process) return;
  recorder_.record_problem({.kind = ProblemSeen::Kind::no_verdict,
                            .process = process,
                            .title = "memory from outside the tests seemed leaked as the process died, and "
                                     "no process gets far enough to tell",
                            .remedy = "Mend the crash, or leave out the tests that cause it."});
}

void BinaryRun::record_unwitnessed_repetitions(const Verdicts& verdicts) {
  for (const auto& [test, repetitions] : unwitnessed_repetitions(history_, verdicts)) {
    shared_->sink->record(
        ProblemSeen{.kind = ProblemSeen::Kind::no_verdict,
                    .binary = index(),
                    .title = fmt::format("no witness for the repetitions of {} before its crash or hang",
                                         recorder_.binary().id_of(test)),
                    .remedy = "Mend that test, or leave it out.",
                    .is_moot_if_red = true});
  }
}

void BinaryRun::announce_settled(const Verdicts& verdicts) {
  for (const auto& [test, status] : verdicts.untroubled) announce(test, {.status = status});
  for (const auto& [test, suspect] : verdicts.suspects) {
    if (is_settled(suspect)) announce(test, suspect.verdict);
  }
}

void BinaryRun::finish() {
  if (std::exchange(is_finished_, true)) return;
  release_held_processes();
  for (const Finding& finding : child_reports_.unexplained_reports()) recorder_.record_finding(finding);
  Verdicts verdicts = verdicts_of(history_, shared_->policy.retries);
  announce_settled(verdicts);
  std::vector<TestIndex> unconfirmed;
  for (auto& [test, suspect] : verdicts.suspects) {
    Verdict& verdict = suspect.verdict;
    if (verdict.status == Status::not_run && verdict.reason.empty()) {
      const auto left_out = left_out_.find(test);
      verdict.reason =
          left_out != left_out_.end()
              ? left_out->second
              : abandoned_for_.value_or("no leak check covered it: each of its processes ended before one");
    }
    announce(test, verdict);
    if (is_red(verdict.status) && !verdict.confirmed && !verdict.passes_alone) unconfirmed.push_back(test);
    if (std::ranges::count(verdict.cleared, Clearing::Cause::shared_gpu, &Clearing::cause) == 0) continue;
    shared_->sink->record(
        WarningRaised{recorder_.binary().id_of(test) +
                      " ran again alone, because it hung while other processes used the GPUs"});
  }
  warn_of_spent_budget(unconfirmed);
  history_ = {};
}

void BinaryRun::warn_of_spent_budget(const std::vector<TestIndex>& unconfirmed) {
  const std::optional<double> seconds = shared_->budget.seconds_of_refused_launch(index());
  if (unconfirmed.empty() || !seconds) return;
  shared_->sink->record(WarningRaised{fmt::format(
      "the budget for rechecks left {} unconfirmed, so another test may be the cause: {}{}; --confirm all "
      "settles them, at about {:.1f} s a launch",
      count_of(unconfirmed.size(), "red test"), recorder_.binary().id_of(unconfirmed.front()),
      unconfirmed.size() > 1 ? " and the others marked 'not confirmed'" : "", *seconds)});
}

void BinaryRun::announce(TestIndex test, const Verdict& verdict) {
  static const Verdict plain_pass{.status = Status::passed};
  const bool is_plain_pass = verdict == plain_pass;
  const auto earlier = announced_.find(test);
  if (is_plain_pass ? has_plain_pass_[place_of(test)]
                    : earlier != announced_.end() && earlier->second == verdict)
    return;
  has_plain_pass_[place_of(test)] = is_plain_pass;
  if (earlier != announced_.end()) announced_.erase(earlier);
  if (!is_plain_pass) announced_[test] = verdict;
  has_red_test_ = has_red_test_ || is_red(verdict.status);
  has_tests_left_ = has_tests_left_ || verdict.status == Status::not_run;
  shared_->sink->record(VerdictReached{test, verdict});
}

void BinaryRun::leave_out(const std::vector<TestIndex>& tests, const std::string& reason) {
  for (const TestIndex test : tests) {
    if (has_step_[place_of(test)]) {
      left_out_[test] = reason;
    } else {
      announce(test, {.status = Status::not_run, .reason = reason});
    }
  }
}

void BinaryRun::abandon(const std::string& reason) {
  abandoned_for_ = reason;
  leave_out(shared_->schedule->withdraw(index()), reason);
}

void BinaryRun::rule_out(const ProblemSeen& problem, const std::vector<Finding>& findings) {
  for (const Finding& finding : findings)
    recorder_.record_sighting(problem.process.value_or(0), {finding, {Place::Kind::listing}});
  recorder_.record_problem(problem);
  abandon(problem.title);
}

}  // namespace sanrun
