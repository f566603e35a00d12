#include "engine/execution.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>

#include "plan/selection.hpp"
#include "text/hash.hpp"

namespace sanrun {
namespace {

bool is_cleaning_up(const Target& target) { return !target.entry.constraints.fixtures_cleaned_up.empty(); }

bool has_gpu_fault(const ProcessOutcome& outcome) {
  return !outcome.runs.empty() &&
         std::ranges::count(outcome.runs.back().findings, Tool::gpu, &Finding::tool) > 0;
}

bool tells_of_its_tests(const ProcessOutcome& outcome) {
  return !outcome.surroundings.was_let_down_by_gpu() && !outcome.has_strayed;
}

// A fixture runs once. So does whatever would keep others waiting for ever.
Repeater repeater_for(const Target& target, Repeats repeats) {
  const bool runs_once = is_cleaning_up(target) || !target.entry.constraints.fixtures_set_up.empty() ||
                         (target.may_start_servers && repeats.times == Repeats::unlimited);
  return {runs_once ? Repeats() : repeats, target.repeats_in_one_process()};
}

}  // namespace

Execution::Execution(std::vector<Target>& targets, Workers& workers, EventSink& sink,
                     const ExecutionSettings& settings)
    : targets_(&targets),
      workers_(&workers),
      launcher_(&workers.launcher()),
      source_adder_(targets, sink),
      sink_(&source_adder_),
      settings_(settings),
      schedule_(settings.jobs, settings.isolates_tests),
      admission_(targets),
      shared_{.sink = sink_,
              .schedule = &schedule_,
              .policy = settings.policy,
              .on_named_outcome = std::bind_front(&Execution::look_for_first_failure, this)},
      first_failure_(settings.is_foreseen),
      retirements_left_(settings.policy.confirm),
      has_run_(targets.empty() ? 0 : targets.back().tests.end()) {
  for (BinaryIndex index = 0; index < targets.size(); ++index) add_target(index);
}

void Execution::add_target(BinaryIndex index) {
  const Target& target = (*targets_)[index];
  Schedule::Work work{
      .startup_seconds = target.startup_seconds,
      .is_checked_only_at_exit = !target.uses_probe() || target.reports_in_output(),
      .keeps_together = settings_.keeps_together || stays_whole(target.entry, target.runnable_in_listing) ||
                        !target.entry.constraints.locks.empty() || target.entry.constraints.is_serial,
      .can_hand_over = target.uses_probe() && target.probe_narrows_selection && !target.arguments.shuffles &&
                       !settings_.policy.repeats.is_any(),
      .cost = target.entry.cost};
  work.earlier_seconds_a_test = target.entry.earlier_seconds /
                                static_cast<double>(std::max<std::size_t>(target.runnable_in_listing, 1));
  if (settings_.shuffle_seed)
    work.cost = static_cast<double>(stable_hash(fmt::format("{} {}", *settings_.shuffle_seed, target.name)));
  work.largest_batch = target.largest_batch();
  if (target.adapter && target.adapter->traits().selects_by_prefix) work.dealt_by_name = &target.tests;
  if (const auto why = target.why_device_leaks_are_unseen(); why && target.gpu.leaks == DeviceLeaks::fail) {
    sink_->record(ProblemSeen{.kind = ProblemSeen::Kind::no_verdict,
                              .binary = index,
                              .title = *why,
                              .remedy = "Mend that, or leave out --device-leaks fail."});
  } else if (why) {
    sink_->record(WarningRaised{*why});
  }
  schedule_.add_binary(std::move(work));
  binaries_.emplace_back(
      ObservedBinary{index, target.name, &target.tests, target.is_plain(), target.start_up_fills_leak_table,
                     !target.may_start_servers && !is_cleaning_up(target)},
      repeater_for(target, settings_.policy.repeats), shared_);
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
    if (const auto& reason = binaries_[index].abandoned_for()) {
      binaries_[index].abandon(std::string(*reason));
    } else if (obstacle) {
      binaries_[index].rule_out({.title = *obstacle}, {});
    }
  }
  go_on_with(index);
}

void Execution::go_on_with(BinaryIndex index) {
  if (!schedule_.is_quiet(index) || launcher_->is_stopping()) return;
  if (!settings_.is_trial) binaries_[index].plan_round();
  if (schedule_.is_quiet(index)) admission_.has_ended(index, binaries_[index].has_failure());
}

void Execution::rule_out(BinaryIndex binary, const ProblemSeen& problem,
                         const std::vector<Finding>& findings) {
  binaries_[binary].rule_out(problem, findings);
}

void Execution::start(Batch batch) {
  const Target& target = (*targets_)[batch.binary];
  batch.retire_after_report = target.uses_probe() && !target.reports_in_output() &&
                              !target.environment.binary.has_minimal_ubsan &&
                              batch.purpose == Purpose::batch && retirements_left_ > 0;
  batch.repetitions = binaries_[batch.binary].repeater().repetitions_for(batch);
  const std::string log = log_of(workers_->next_process());
  ProcessStarted started = workers_->start(target, std::move(batch), settings_.result_folder / log);
  started.log = log;
  sink_->record(std::move(started));
}

bool Execution::dispatch(Batch& batch) {
  const BinaryIndex index = batch.binary;
  const Target& target = (*targets_)[index];
  BinaryRun& binary = binaries_[index];
  if (const auto obstacle = workers_->obstacle_to(target); obstacle && !binary.abandoned_for())
    binary.rule_out(*obstacle, {});
  std::optional<std::string> refusal = binary.refusal_of(batch);
  // Only a further round has its repetitions before its launch.
  if (batch.purpose == Purpose::batch && batch.repetitions && first_failure_.has_come()) {
    refusal = "a failure ended the repetitions";
    has_cut_repetitions_ = true;
  }
  if (refusal || !workers_->has_devices_for(target, batch)) {
    schedule_.finished(index, 0, 0, 0);
    if (batch.purpose != Purpose::naming)
      binary.leave_out(batch.tests, refusal.value_or("too few healthy GPUs are left for it"));
    go_on_with(index);
    return true;
  }
  if (!workers_->can_start(target, batch)) return false;
  start(std::move(batch));
  return true;
}

bool Execution::hand_work_to_idle_workers() {
  const LaunchRequest* slowest = nullptr;
  Schedule::Handover best;
  for (const RunningProcess& process : launcher_->running()) {
    const Batch& batch = process.request->batch;
    if (!process.pace || binaries_[batch.binary].refusal_of(batch)) continue;
    const Schedule::Handover handover =
        schedule_.handover_from(batch, *process.pace, workers_->useful_idle());
    if (handover.seconds_saved <= best.seconds_saved || !workers_->can_start(*process.request->target, batch))
      continue;
    slowest = process.request;
    best = handover;
  }
  if (slowest == nullptr) return false;
  const std::vector<TestIndex> tests = launcher_->hand_over(slowest->process, best.tests);
  schedule_.add_handed_over(slowest->batch, tests, best.workers);
  return !tests.empty();
}

void Execution::plan_rechecks_ahead() {
  std::map<BinaryIndex, std::vector<const Batch*>> running;
  for (const RunningProcess& process : launcher_->running())
    running[process.request->batch.binary].push_back(&process.request->batch);
  for (const auto& [index, batches] : running) binaries_[index].plan_ahead(batches);
}

void Execution::end_long_processes() {
  for (const RunningProcess& process : launcher_->running()) {
    const Batch& batch = process.request->batch;
    if (!process.pace || !schedule_.has_run_long_enough(batch, *process.pace)) continue;
    const std::size_t unstarted = batch.tests.size() - process.pace->tests_started;
    schedule_.add_handed_over(batch, launcher_->hand_over(process.request->process, unstarted), 1);
  }
}

// Only a batch that waits for a lock is overtaken. One that needs several workers or GPUs would starve.
void Execution::fill_workers() {
  schedule_.expect_jobs(workers_->useful());
  for (auto batch = waiting_.begin(); workers_->idle() > 0 && !launcher_->is_stopping();) {
    while (const auto index = admission_.next()) admit(*index);
    if (batch == waiting_.end()) {
      std::optional<Batch> next = schedule_.next(workers_->useful_idle());
      if (!next && hand_work_to_idle_workers()) next = schedule_.next(1);
      if (!next && waiting_.empty()) {
        plan_rechecks_ahead();
        next = schedule_.next(1);
      }
      if (!next) return;
      batch = waiting_.insert(batch, std::move(*next));
    }
    if (dispatch(*batch)) {
      batch = waiting_.erase(batch);
    } else if (workers_->is_locked_out((*targets_)[batch->binary], *batch)) {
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

void Execution::process_ended(EndedProcess ended) {
  const ProcessOutcome& outcome = ended.outcome;
  const Batch& batch = ended.request.batch;
  Target& target = (*targets_)[batch.binary];
  const std::size_t tests_timed = batch.purpose == Purpose::naming ? 0 : outcome.runs.size();
  schedule_.finished(batch.binary, tests_timed, outcome.startup_seconds, outcome.test_seconds);
  for (const SickDevice& sick : ended.sick) sink_->record(WarningRaised{sick.describe()});
  if (tells_of_its_tests(outcome)) count(outcome);
  if (outcome.stop == Stop::retired && !has_gpu_fault(outcome) && retirements_left_ > 0) --retirements_left_;
  // Either way, the framework's own shards are not cut from the tests of the listing.
  if (outcome.has_strayed ||
      (outcome.stop == Stop::after_last_test && outcome.runs.size() < batch.tests.size()))
    target.probe_selects_by_stride = false;
  if (outcome.selection_failed) {
    target.probe_installs_filters = false;
    schedule_.limit_batches(batch.binary, target.largest_batch());
  }
  if (outcome.surroundings.was_crowded) {
    sink_->record(
        WarningRaised{"a GPU refused memory to a process that shared it, so sanrun ran those tests again "
                      "alone, and fewer processes at once"});
  }
  ProcessEnded end = workers_->record_of(ended);
  binaries_[batch.binary].process_ended(batch, std::move(ended.outcome), std::move(end));
}

void Execution::report_progress() {
  Progress progress = launcher_->progress();
  progress.total = has_run_.size();
  progress.done = done_;
  progress.red = red_;
  progress.rechecking = workers_->are_busy();
  for (const RunningProcess& process : launcher_->running()) {
    const LaunchRequest& request = *process.request;
    if (request.batch.purpose != Purpose::naming && request.target->uses_probe() &&
        !request.target->is_under_compute_sanitizer())
      binaries_[request.batch.binary].process_progressed(*process.so_far, process.finished_runs);
    if (request.batch.purpose != Purpose::batch || has_run_[request.batch.tests.front()]) continue;
    progress.rechecking = false;
    progress.done += process.finished_runs;
    progress.red += process.red_runs;
  }
  sink_->tick(progress);
}

// Rechecks go on, so that the test that is blamed is still the right one.
void Execution::fail_fast() {
  const std::vector<RunningProcess> running = launcher_->running();
  for (const RunningProcess& process : running) {
    if (process.red_runs > 0) first_failure_.look_at_tests(*process.request->target, *process.so_far);
  }
  if (!first_failure_.has_come()) return;
  for (const RunningProcess& process : running) {
    if (process.request->batch.purpose == Purpose::batch && !is_cleaning_up(*process.request->target))
      launcher_->interrupt(process.request->process);
  }
  if (std::exchange(is_cut_short_, true)) return;
  sink_->record(WarningRaised{"--fail-fast met a red test, and started no further one"});
  for (BinaryIndex index = 0; index < binaries_.size(); ++index) {
    if (!is_cleaning_up((*targets_)[index])) binaries_[index].cut_short("--fail-fast stopped the run");
  }
}

void Execution::look_for_first_failure(BinaryIndex binary, const ProcessOutcome& outcome) {
  if (!tells_of_its_tests(outcome)) return;
  const bool is_until_fail = settings_.policy.repeats.until_fail;
  if (settings_.fails_fast || is_until_fail) first_failure_.look_at_tests((*targets_)[binary], outcome);
  if (is_until_fail) first_failure_.look_outside_tests((*targets_)[binary], outcome);
}

void Execution::run() {
  fill_workers();
  while (workers_->are_busy()) {
    report_progress();
    std::set<BinaryIndex> with_news;
    for (EndedProcess& ended : workers_->wait()) {
      with_news.insert(ended.request.batch.binary);
      process_ended(std::move(ended));
    }
    if (settings_.fails_fast) fail_fast();
    for (const BinaryIndex index : with_news) go_on_with(index);
    end_long_processes();
    fill_workers();
  }
  report_progress();
  for (BinaryRun& binary : binaries_) binary.finish();
  // Fewer repetitions than were asked for prove nothing.
  if (has_cut_repetitions_) {
    sink_->record(ProblemSeen{
        .kind = ProblemSeen::Kind::no_verdict,
        .title = fmt::format("a failure in {} ended the repetitions, and was then cleared or excused",
                             first_failure_.place()),
        .remedy = "If it was cleared, leave out the test that broke it. If a baseline came later, give it to "
                  "the run.",
        .is_moot_if_red = true});
  }
  if (launcher_->is_out_of_time()) {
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
