#include "observe/plain_program.hpp"

#include <algorithm>

#include "os/descendants.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

bool is_fatal_report(const Finding& finding) {
  return finding.tool == Tool::asan || finding.tool == Tool::msan;
}

void leave_without_verdict(ProcessOutcome& outcome, const ToolFailure& cause) {
  TestRun& run = outcome.runs.front();
  run.status = Status::not_run;
  run.message = cause.title;
  outcome.problems.push_back({.kind = ProblemSeen::Kind::no_verdict,
                              .process = outcome.process,
                              .title = cause.title,
                              .remedy = cause.remedy});
}

void judge_exit(TestRun& run, int code, EndingWatch& watch, bool chose_success) {
  if (!run.findings.empty()) {
    const bool died = code != 0 && std::ranges::any_of(run.findings, is_fatal_report);
    run.status = died ? Status::crashed : Status::failed;
    // The leak check turns a code of 0 into its own, which is then no second failure.
    const bool is_code_of_leak_check = chose_success && std::ranges::any_of(run.findings, is_leak) &&
                                       watch.judge(0).status == Status::passed;
    if (code != 0 && !is_code_of_leak_check) run.message = "it " + describe(Exited{code});
  } else {
    EndingWatch::Judgement judgement = watch.judge(code);
    run.status = judgement.status;
    run.message = std::move(judgement.reason);
  }
}

}  // namespace

void conclude_plain_program(Timeline& timeline, ReportPinner& reports, EndingWatch& watch,
                            bool has_surely_started, bool chose_success) {
  ProcessOutcome& outcome = timeline.outcome();
  TestRun& run = outcome.runs.front();
  outcome.stop = Stop::after_last_test;
  outcome.test_seconds = run.seconds;
  run.leak_check = LeakCheck::done;
  if (std::holds_alternative<Interrupted>(outcome.ending)) {
    run.message = "the run was interrupted";
    return;
  }
  if (const auto* exited = std::get_if<Exited>(&outcome.ending)) {
    judge_exit(run, exited->code, watch, chose_success);
  } else {
    run.status = std::holds_alternative<TimedOut>(outcome.ending) ? Status::timeout : Status::crashed;
    run.message = trim("it " + describe(outcome.ending) + "\n" + reports.stacks());
  }

  std::optional<ToolFailure> cause = reports.tool_failure();
  if (!cause && !has_surely_started && !is_clean_exit(outcome.ending))
    cause = parse_reports(run.output).startup_failure;
  if (const auto& failure = reports.leak_check_failure()) {
    outcome.cannot_check_leaks = true;
    leave_without_verdict(outcome, *failure);
  } else if (cause && has_surely_started) {
    run.status = Status::crashed;
    run.message = cause->title + "\n" + cause->remedy;
  } else if (cause) {
    leave_without_verdict(outcome, *cause);
  }
}

}  // namespace sanrun
