#include "record/recorder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t longest_own_report = std::size_t{64} * 1024;
// When thousands of tests hit one bug, the later ones share the finding's text.
constexpr std::size_t most_own_reports = 200;

bool has_simply_passed(const TestRun& run) {
  return run.status == Status::passed && !run.is_red() && run.death_reports.empty();
}

ProcessEnded::Ending ending_of(const ProcessOutcome& outcome, bool is_plain) {
  if (std::holds_alternative<Interrupted>(outcome.ending)) return ProcessEnded::Ending::stopped;
  const bool is_expected = is_plain ? is_green(outcome.runs.front().status) : is_clean_exit(outcome.ending);
  return is_expected ? ProcessEnded::Ending::expected : ProcessEnded::Ending::troubled;
}

}  // namespace

std::vector<TestIndex> Recorder::record_so_far(const ProcessOutcome& so_far, std::size_t finished) {
  Written& written = written_[so_far.process];
  for (; written.seen < finished; ++written.seen) {
    const TestRun& run = so_far.runs[written.seen];
    if (!run.is_red() || run.may_be_skip) continue;
    // Its findings wait, as a sick GPU may yet explain them.
    TestRun told = run;
    std::erase_if(told.findings,
                  [](const Finding& finding) { return finding.tool == Tool::gpu || is_leak(finding); });
    if (!told.is_red()) continue;
    record_attempt(so_far.process, told, written.first_red);
    written.first_red = written.first_red.value_or(run.test);
  }
  std::vector<TestIndex> passed;
  for (; written.checked < finished; ++written.checked) {
    const TestRun& run = so_far.runs[written.checked];
    if (run.leak_check == LeakCheck::pending) break;
    if (has_simply_passed(run) && run.leak_check == LeakCheck::done) {
      record_attempt(so_far.process, run, std::nullopt);
      passed.push_back(run.test);
    } else {
      written.held_back.insert(run.test);
    }
  }
  return passed;
}

void Recorder::record_runs(const Batch& batch, const ProcessOutcome& outcome) {
  // Repetitions add to runs that were written, and change their order.
  const Written written = batch.repetitions > 1 ? Written() : std::move(written_[outcome.process]);
  written_.erase(outcome.process);
  std::optional<TestIndex> first_red;
  for (std::size_t index = 0; index < outcome.runs.size(); ++index) {
    const TestRun& run = outcome.runs[index];
    if (index < written.checked && has_simply_passed(run) && !written.held_back.contains(run.test)) continue;
    record_attempt(outcome.process, run, first_red);
    for (const Finding& finding : run.findings) record_sighting(outcome.process, run.test, finding);
    record_death_reports(run);
    if (!first_red && (run.is_red() || run.leak_check == LeakCheck::suspected)) first_red = run.test;
  }
}

void Recorder::record_process(const Batch& batch, const ProcessOutcome& outcome, ProcessEnded end) {
  record_runs(batch, outcome);
  for (const OutsideFinding& outside : outcome.outside_findings) record_sighting(outcome.process, outside);
  for (const auto& [test, finding] : outcome.advisories) record_sighting(outcome.process, test, finding);
  for (const Finding& finding : outcome.loose_findings) record_finding(finding);
  for (ProblemSeen problem : outcome.problems) {
    problem.process = outcome.process;
    record_problem(std::move(problem));
  }
  for (const std::string& warning : outcome.warnings) sink_->record(WarningRaised{warning});

  end.ending = ending_of(outcome, binary_.is_plain);
  end.reach = outcome.reach;
  end.tests_started = outcome.runs.size();
  const auto asked_for = std::span(batch.tests).first(std::min(batch.tests.size(), outcome.runs.size()));
  if (!std::ranges::equal(outcome.runs, asked_for, {}, &TestRun::test)) {
    for (const TestRun& run : outcome.runs) end.other_order.push_back(run.test);
  }
  for (const auto* findings : {&outcome.loose_findings, &outcome.loose_child_findings}) {
    for (const Finding& finding : *findings) end.loose_findings.push_back(finding.id);
  }
  end.had_sick_gpu = outcome.surroundings.had_sick_gpu;
  end.was_crowded = outcome.surroundings.was_crowded;
  end.hung_in_company = outcome.hung_in_company;
  end.set_aside = outcome.set_aside;
  sink_->record(std::move(end));
}

void Recorder::record_errors_of(const ProcessOutcome& outcome, bool has_kept_libraries) {
  // Two plugins that are never loaded together may define the same global.
  const auto counts = [&](const Finding& finding) {
    return !is_leak(finding) && !(has_kept_libraries && finding.kind == "odr-violation") &&
           !outcome.surroundings.was_let_down_by_gpu();
  };
  for (const TestRun& run : outcome.runs) {
    for (const Finding& finding : run.findings) {
      if (counts(finding)) record_sighting(outcome.process, run.test, finding);
    }
  }
  for (const OutsideFinding& outside : outcome.outside_findings) {
    if (counts(outside.finding)) record_sighting(outcome.process, outside);
  }
}

void Recorder::record_attempt(ProcessNumber process, const TestRun& run, std::optional<TestIndex> followed) {
  Attempt attempt{.process = process,
                  .status = run.status,
                  .seconds = run.seconds,
                  .may_be_skip = run.may_be_skip,
                  .failed_before_dying = run.failed_before_dying,
                  .repetitions = run.repetitions};
  if (run.is_red()) {
    attempt.status = std::max(run.status, Status::failed);
    attempt.followed = followed;
    attempt.output = run.output;
    std::set<std::string_view> listed;
    for (const auto* findings : {&run.findings, &run.dropped}) {
      for (const Finding& finding : *findings) {
        record_finding(finding);
        if (listed.insert(finding.id).second) {
          attempt.findings.push_back(finding.id);
        } else if (run.repetitions.red.size() > 1) {
          continue;
        }
        if (sightings_->at(finding.id) < most_own_reports) attempt.report += finding.text + "\n";
      }
    }
    attempt.report = head_and_tail(attempt.report, longest_own_report);
  }
  // In a red attempt, a message stands for a failure of the test's own.
  if (attempt.status == run.status && attempt.status != Status::passed) attempt.message = run.message;
  sink_->record(AttemptSeen{run.test, std::move(attempt)});
}

void Recorder::record_finding(const Finding& finding) {
  has_finding_ = has_finding_ || !finding.is_advisory;
  if (!sightings_->emplace(finding.id, 0).second) return;
  sink_->record(FindingFound{binary_.index, finding});
  if (finding.is_advisory)
    sink_->record(WarningRaised{"device leaks make nothing red; --device-leaks fail changes that"});
}

void Recorder::record_sighting(ProcessNumber process, TestIndex test, const Finding& finding) {
  record_finding(finding);
  ++sightings_->at(finding.id);
  sink_->record(FindingSighted{.id = finding.id,
                               .binary = binary_.index,
                               .process = process,
                               .test = test,
                               .bytes = finding.bytes,
                               .objects = finding.objects,
                               .parts = finding.parts});
}

void Recorder::record_sighting(ProcessNumber process, const OutsideFinding& outside) {
  record_finding(outside.finding);
  sink_->record(FindingSighted{.id = outside.finding.id,
                               .binary = binary_.index,
                               .process = process,
                               .place = outside.place,
                               .bytes = outside.finding.bytes,
                               .objects = outside.finding.objects,
                               .parts = outside.finding.parts});
}

void Recorder::record_death_reports(const TestRun& run) {
  for (const DeathReport& report : run.death_reports) {
    sink_->record(DeathReportSeen{run.test, report.finding});
    if (report.was_asked_for) continue;
    sink_->record(WarningRaised{fmt::format(
        "the death test {} passed, but its child reported {}; --death-reports fail makes that red",
        binary_.id_of(run.test), report.finding.kind)});
  }
}

void Recorder::record_problem(ProblemSeen problem) {
  problem.binary = binary_.index;
  has_problem_ = has_problem_ || !problem.blocked_test;
  sink_->record(std::move(problem));
}

}  // namespace sanrun
