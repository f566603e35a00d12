#include "engine/execution.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace sanrun {

Execution::Execution(std::vector<Target>& targets, Workers& workers, EventSink& sink,
                     const ExecutionSettings& settings)
    : targets_(&targets),
      workers_(&workers),
      sink_(&sink),
      settings_(settings),
      schedule_(settings.jobs, settings.isolates_tests),
      confirm_budget_(settings.policy.confirm),
      retire_budget_(settings.policy.confirm),
      has_run_(targets.empty() ? 0 : targets.back().tests.end()) {
  for (BinaryIndex index = 0; index < targets.size(); ++index) add_target(index);
}

void Execution::add_target(BinaryIndex index) {
  const Target& target = (*targets_)[index];
  Schedule::Work work{.startup_seconds = target.startup_seconds,
                      .is_checked_only_at_exit = !target.uses_probe(),
                      .keeps_together = settings_.keeps_together};
  if (!target.uses_probe()) work.largest_batch = names_in_one_argument(target.tests.all());
  for (TestIndex test = target.tests.first(); test < target.tests.end(); ++test) {
    if (target.tests[test].disabled && !target.arguments.runs_disabled_tests) {
      sink_->record(VerdictReached{test, {.status = Status::skipped, .reason = "it is disabled"}});
      ++done_;
    } else {
      work.tests.push_back(test);
    }
  }
  schedule_.add_binary(std::move(work));
  judges_.emplace_back(Ledger(*sink_, index, target.name, target.tests, sightings_), schedule_,
                       settings_.policy, confirm_budget_, target.start_up_fills_leak_table);
}

void Execution::rule_out(BinaryIndex binary, const ProblemSeen& problem,
                         const std::vector<Finding>& findings) {
  judges_[binary].rule_out(problem, findings);
}

void Execution::fill_workers() {
  while (workers_->idle() > 0 && !workers_->is_stopping()) {
    std::optional<Batch> batch = schedule_.next(workers_->idle());
    if (!batch) return;
    const Target& target = (*targets_)[batch->binary];
    batch->retire_after_report = target.uses_probe() && !target.environment.binary.has_minimal_ubsan &&
                                 is_first_verdict(batch->purpose) && retire_budget_.left() > 0;
    const std::string log = fmt::format("logs/process-{}.log", workers_->next_process());
    ProcessStarted started = workers_->start(target, std::move(*batch), settings_.result_folder / log);
    started.log = log;
    sink_->record(std::move(started));
  }
}

void Execution::take(Launch& launch, ProcessOutcome outcome) {
  const Batch& batch = launch.request().batch;
  Target& target = (*targets_)[batch.binary];
  sink_->record(workers_->record_of(outcome));
  schedule_.finished(batch.binary, outcome.runs.size(), outcome.startup_seconds, outcome.test_seconds);
  for (const TestRun& run : outcome.runs) {
    (run.status == Status::skipped ? has_seen_a_skip_ : has_seen_other_than_skips_) = true;
    if (has_run_[run.test]) continue;
    has_run_[run.test] = true;
    ++done_;
    if (run.is_red()) ++red_;
  }
  if (outcome.stop == Stop::retired) retire_budget_.take();
  if (outcome.selection_failed) {
    target.probe_installs_filters = false;
    schedule_.limit_batches(batch.binary, names_in_one_argument(target.tests.all()));
  }
  BinaryJudge& judge = judges_[batch.binary];
  judge.process_ended(batch, std::move(outcome));
  if (schedule_.is_quiet(batch.binary) && !workers_->is_stopping()) judge.plan_more();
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
    launch->follower().flush_log();
    if ((*targets_)[batch.binary].uses_probe()) {
      judges_[batch.binary].process_progressed(batch, timeline.outcome(), timeline.finished_runs());
    }
    if (batch.purpose != Purpose::batch) continue;
    progress.rechecking = false;
    progress.done += timeline.finished_runs();
    progress.red += timeline.red_runs();
  }
  sink_->tick(progress);
}

void Execution::run() {
  fill_workers();
  while (workers_->are_busy()) {
    report_progress();
    for (auto& [launch, outcome] : workers_->wait()) take(*launch, std::move(outcome));
    fill_workers();
  }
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
