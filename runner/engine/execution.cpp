#include "engine/execution.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "plan/selection.hpp"

namespace sanrun {
namespace {

// A hang resets the GPU, and at times its neighbours, under every process that uses them.
std::optional<std::string> doubt_about_last_test(const Workers::Finished& finished) {
  if (finished.outcome.runs.empty()) return std::nullopt;
  const TestRun& last = finished.outcome.runs.back();
  if (finished.had_company && has_gpu_hang(last)) return "a GPU hung while other processes were running";
  if (finished.shared_a_device && last.status == Status::timeout)
    return "it timed out on a GPU that others were using";
  return std::nullopt;
}

std::optional<std::string> why_it_is_void(const Workers::Finished& finished) {
  if (!finished.sick.empty()) return finished.sick.front().describe();
  if (finished.launch->has_strayed()) return "its process ran tests that it was not asked for";
  return std::nullopt;
}

bool is_cleaning_up(const Target& target) { return !target.entry.constraints.fixtures_cleaned_up.empty(); }

bool has_gpu_fault(const ProcessOutcome& outcome) {
  return !outcome.runs.empty() &&
         std::ranges::count(outcome.runs.back().findings, Tool::gpu, &Finding::tool) > 0;
}

}  // namespace

Execution::Execution(std::vector<Target>& targets, Workers& workers, EventSink& sink,
                     const ExecutionSettings& settings)
    : targets_(&targets),
      workers_(&workers),
      source_adder_(targets, sink),
      sink_(&source_adder_),
      settings_(settings),
      view_(settings.streams_output, settings.jobs > 1),
      schedule_(settings.jobs, settings.isolates_tests),
      admission_(targets),
      confirm_budget_(settings.policy.confirm),
      retire_budget_(settings.policy.confirm),
      has_run_(targets.empty() ? 0 : targets.back().tests.end()) {
  for (BinaryIndex index = 0; index < targets.size(); ++index) add_target(index);
}

void Execution::add_target(BinaryIndex index) {
  const Target& target = (*targets_)[index];
  Schedule::Work work{
      .startup_seconds = target.startup_seconds,
      .is_checked_only_at_exit = !target.uses_probe(),
      .keeps_together = settings_.keeps_together || stays_whole(target.entry, target.runnable_in_listing) ||
                        !target.entry.constraints.locks.empty() || target.entry.constraints.is_serial,
      .can_hand_over = target.uses_probe() && target.probe_narrows_selection,
      .cost = target.entry.cost};
  work.largest_batch = target.largest_batch();
  if (const auto why = target.why_device_leaks_are_unseen(); why && target.gpu.leaks == DeviceLeaks::fail) {
    sink_->record(ProblemSeen{.kind = ProblemSeen::Kind::no_verdict,
                              .binary = index,
                              .title = *why,
                              .remedy = "Mend that, or leave out --device-leaks fail."});
  } else if (why) {
    sink_->record(WarningRaised{*why});
  }
  schedule_.add_binary(std::move(work));
  judges_.emplace_back(Ledger(*sink_, index, target.name, target.tests, sightings_), schedule_,
                       settings_.policy, confirm_budget_, target.start_up_fills_leak_table);
}

void Execution::admit(BinaryIndex index) {
  const Target& target = (*targets_)[index];
  std::map<std::size_t, std::vector<TestIndex>> by_devices_needed;
  std::set<TestIndex> given;
  for (std::vector<TestIndex>& tests : settings_.given_batches[index]) {
    given.insert(tests.begin(), tests.end());
    schedule_.append({.binary = index, .tests = std::move(tests), .is_given = true});
  }
  for (TestIndex test = target.tests.first(); test < target.tests.end(); ++test) {
    if (given.contains(test) || (settings_.is_trial && !given.empty())) continue;
    if (!target.is_runnable(target.tests[test]) ||
        target.entry.disabled_tests.contains(target.tests[test].name)) {
      sink_->record(VerdictReached{test, {.status = Status::skipped, .reason = "it is disabled"}});
      ++done_;
    } else {
      by_devices_needed[settings_.keeps_together ? 1 : target.devices_needed_by({&test, 1})].push_back(test);
    }
  }
  if (!by_devices_needed.empty()) {
    schedule_.add_tests(index, std::move(by_devices_needed.extract(by_devices_needed.begin()).mapped()));
    for (auto& [count, tests] : by_devices_needed)
      schedule_.add({.binary = index, .tests = std::move(tests)});
  }
  if (!schedule_.is_quiet(index)) {
    auto obstacle = admission_.obstacle_to(index);
    if (!workers_->could_ever_get_resources(target))
      obstacle = "it needs more resources than the specification has";
    if (const auto& reason = judges_[index].abandoned_for()) {
      judges_[index].abandon(std::string(*reason));
    } else if (obstacle) {
      judges_[index].rule_out({.title = *obstacle}, {});
    }
  }
  go_on_with(index);
}

void Execution::go_on_with(BinaryIndex index) {
  if (!schedule_.is_quiet(index) || workers_->is_stopping()) return;
  if (!settings_.is_trial) judges_[index].plan_more();
  if (schedule_.is_quiet(index) && !judges_[index].is_rechecking_early())
    admission_.has_ended(index, judges_[index].has_failure());
}

void Execution::rule_out(BinaryIndex binary, const ProblemSeen& problem,
                         const std::vector<Finding>& findings) {
  judges_[binary].rule_out(problem, findings);
}

void Execution::start(Batch batch) {
  const Target& target = (*targets_)[batch.binary];
  batch.retire_after_report = target.uses_probe() && !target.environment.binary.has_minimal_ubsan &&
                              is_first_verdict(batch.purpose) && retire_budget_.left() > 0;
  const std::string log = log_of(workers_->next_process());
  ProcessStarted started = workers_->start(target, std::move(batch), settings_.result_folder / log);
  started.log = log;
  sink_->record(std::move(started));
}

bool Execution::dispatch(Batch& batch) {
  const BinaryIndex index = batch.binary;
  const Target& target = (*targets_)[index];
  BinaryJudge& judge = judges_[index];
  if (const auto obstacle = workers_->obstacle_to(target); obstacle && !judge.abandoned_for())
    judge.rule_out(*obstacle, {});
  const std::optional<std::string> refusal = judge.refusal_of(batch);
  if (refusal || !workers_->has_devices_for(target, batch)) {
    schedule_.finished(index, 0, 0, 0);
    judge.cannot_run(batch, refusal.value_or("too few healthy GPUs are left for it"));
    go_on_with(index);
    return true;
  }
  if (!workers_->can_start(target, batch)) return false;
  start(std::move(batch));
  return true;
}

bool Execution::hand_work_to_idle_workers() {
  Launch* slowest = nullptr;
  Schedule::Handover best;
  for (Launch* launch : workers_->running()) {
    const Batch& batch = launch->request().batch;
    const std::optional<Pace> pace = launch->pace();
    if (!pace || judges_[batch.binary].refusal_of(batch)) continue;
    const Schedule::Handover handover = schedule_.handover_from(batch, *pace, workers_->idle());
    if (handover.seconds_saved <= best.seconds_saved ||
        !workers_->can_start((*targets_)[batch.binary], batch))
      continue;
    slowest = launch;
    best = handover;
  }
  if (slowest == nullptr) return false;
  const std::vector<TestIndex> tests = workers_->take_tests_from(*slowest, best.tests);
  schedule_.add_handed_over(slowest->request().batch, tests, best.workers);
  return !tests.empty();
}

bool Execution::start_early_recheck() {
  for (Launch* launch : workers_->running()) {
    const Batch& running = launch->request().batch;
    const Target& target = (*targets_)[running.binary];
    // A test that needs several GPUs waits for its round.
    if (settings_.is_trial || running.purpose != Purpose::batch || !target.gpu.needs.empty() ||
        workers_->obstacle_to(target) || !workers_->can_start(target, running)) {
      continue;
    }
    if (std::optional<Batch> batch = judges_[running.binary].early_recheck()) {
      start(std::move(*batch));
      return true;
    }
  }
  return false;
}

// Only a batch that waits for a lock is overtaken. One that needs several workers or GPUs would starve.
void Execution::fill_workers() {
  for (auto batch = waiting_.begin(); workers_->idle() > 0 && !workers_->is_stopping();) {
    while (const auto index = admission_.next()) admit(*index);
    if (batch == waiting_.end()) {
      std::optional<Batch> next = schedule_.next(workers_->idle());
      if (!next && hand_work_to_idle_workers()) next = schedule_.next(1);
      if (!next && start_early_recheck()) continue;
      if (!next) return;
      batch = waiting_.insert(batch, std::move(*next));
    }
    if (dispatch(*batch)) {
      batch = waiting_.erase(batch);
    } else if (workers_->is_locked_out((*targets_)[batch->binary])) {
      ++batch;
    } else {
      return;
    }
  }
}

void Execution::count(const ProcessOutcome& outcome) {
  for (const TestRun& run : outcome.runs) {
    (run.status == Status::skipped ? has_seen_a_skip_ : has_seen_other_than_skips_) = true;
    if (has_run_[run.test]) continue;
    has_run_[run.test] = true;
    ++done_;
    if (run.is_red()) ++red_;
  }
}

void Execution::take(Workers::Finished finished) {
  ProcessOutcome& outcome = finished.outcome;
  const Batch& batch = finished.launch->request().batch;
  Target& target = (*targets_)[batch.binary];
  BinaryJudge& judge = judges_[batch.binary];
  const std::optional<std::string> void_for = why_it_is_void(finished);
  if (void_for) outcome.fixtures = {};
  view_.has_ended(*finished.launch);
  sink_->record(workers_->record_of(*finished.launch, outcome));
  if (!batch.is_early)
    schedule_.finished(batch.binary, outcome.runs.size(), outcome.startup_seconds, outcome.test_seconds);
  for (const SickDevice& sick : finished.sick) sink_->record(WarningRaised{sick.describe()});
  if (finished.launch->has_strayed()) target.probe_selects_by_stride = false;
  if (void_for) {
    judge.process_voided(batch, outcome, *void_for);
    return go_on_with(batch.binary);
  }
  count(outcome);
  if (const auto doubt = doubt_about_last_test(finished); doubt && is_first_verdict(batch.purpose)) {
    judge.spare_last_test(batch, outcome, *doubt);
  }
  if (outcome.stop == Stop::retired && !has_gpu_fault(outcome)) retire_budget_.take();
  // A shard that was too short: the tests differ from those of the listing.
  if (outcome.stop == Stop::after_last_test && outcome.runs.size() < batch.tests.size())
    target.probe_selects_by_stride = false;
  if (outcome.selection_failed) {
    target.probe_installs_filters = false;
    schedule_.limit_batches(batch.binary, target.largest_batch());
  }
  judge.process_ended(batch, std::move(outcome));
  go_on_with(batch.binary);
}

void Execution::report_progress() {
  Progress progress = workers_->progress();
  progress.total = has_run_.size();
  progress.done = done_;
  progress.red = red_;
  progress.rechecking = workers_->are_busy();
  for (Launch* launch : workers_->running()) {
    const Batch& batch = launch->request().batch;
    const Timeline& timeline = launch->follower().timeline();
    launch->follower().tend_files();
    view_.watch(*launch);
    if (const Target& target = (*targets_)[batch.binary];
        target.uses_probe() && !target.is_under_compute_sanitizer()) {
      judges_[batch.binary].process_progressed(batch, timeline.outcome(), timeline.finished_runs());
    }
    if (batch.purpose != Purpose::batch) continue;
    progress.rechecking = false;
    progress.done += timeline.finished_runs();
    progress.red += timeline.red_runs();
  }
  view_.tell(progress);
  sink_->tick(progress);
}

// Rechecks go on, so that the test that is blamed is still the right one.
void Execution::fail_fast() {
  const std::vector<Launch*> running = workers_->running();
  const auto has_red_run = [](Launch* launch) { return launch->follower().timeline().red_runs() > 0; };
  if (!is_cut_short_ && red_ == 0 && std::ranges::none_of(running, has_red_run)) return;
  for (Launch* launch : running) {
    if (is_first_verdict(launch->request().batch.purpose) && !is_cleaning_up(*launch->request().target))
      launch->interrupt(false);
  }
  if (std::exchange(is_cut_short_, true)) return;
  sink_->record(WarningRaised{"--fail-fast met a red test, and started no further one"});
  for (BinaryIndex index = 0; index < judges_.size(); ++index) {
    if (!is_cleaning_up((*targets_)[index])) judges_[index].cut_short("--fail-fast stopped the run");
  }
}

void Execution::run() {
  fill_workers();
  while (workers_->are_busy()) {
    report_progress();
    for (Workers::Finished& finished : workers_->wait()) take(std::move(finished));
    if (settings_.fails_fast) fail_fast();
    fill_workers();
  }
  if (settings_.streams_output) report_progress();
  for (BinaryJudge& judge : judges_) judge.stop();
  if (workers_->is_out_of_time()) {
    sink_->record(ProblemSeen{.kind = ProblemSeen::Kind::no_verdict,
                              .title = "the run was stopped by --run-timeout",
                              .remedy = "Raise it, or use more shards."});
  }
  if (settings_.needs_a_test_to_run && has_seen_a_skip_ && !has_seen_other_than_skips_) {
    sink_->record(ProblemSeen{.kind = ProblemSeen::Kind::no_verdict,
                              .title = "every test skipped itself, so nothing was checked",
                              .remedy = "Give the tests what they need, or leave out --require."});
  }
}

}  // namespace sanrun
