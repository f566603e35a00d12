#include "observe/report_pinner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "observe/leak_shares.hpp"
#include "os/files.hpp"
#include "sanitizer/finding_identity.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t longest_stacks = std::size_t{64} << 10U;
// When thousands of tests share one leak, the later ones get no copy of its stacks.
constexpr std::size_t most_full_copies = 256;

Finding share_of(const Finding& leak, LeakShares::Share share, bool in_full) {
  Finding finding = in_full ? leak : Finding{.id = leak.id, .tool = leak.tool, .kind = leak.kind};
  finding.bytes = share.bytes;
  finding.objects = share.objects;
  return finding;
}

// A pattern that any text matches asks for nothing.
bool asks_for(std::string_view pattern, std::string_view report) {
  try {
    const Regex regex(pattern);
    return regex.found_in(report) && !regex.found_in("") && !regex.found_in("x");
  } catch (const std::runtime_error&) {
    return false;
  }
}

// Beside libasan, GCC's UBSan writes its report to stderr and only its SUMMARY to the file. That line is
// what makes the printed text believable.
std::vector<Finding> findings_behind(const std::vector<Report>& summaries, std::string_view output) {
  if (summaries.empty()) return {};
  const ParsedLog printed = parse_reports(output);
  std::vector<Finding> findings;
  for (const Report& summary : summaries) {
    const auto report = std::ranges::find_if(printed.reports, [&](const Report& candidate) {
      return candidate.finding.tool == Tool::ubsan &&
             contains(candidate.finding.text,
                      fmt::format("{}:{}:", summary.finding.file, summary.finding.line));
    });
    findings.push_back(report != printed.reports.end() ? report->finding : summary.finding);
  }
  return findings;
}

}  // namespace

void ReportPinner::note_tool_state(const ParsedLog& log) {
  if (!tool_failure_) tool_failure_ = log.startup_failure;
  if (!leak_check_failure_) leak_check_failure_ = log.leak_check_failure;
  leak_check_ran_ = leak_check_ran_ || log.leak_check_ran;
  for (const SuppressionHit& hit : log.suppression_hits) hits_[hit.rule] = hit;
}

void ReportPinner::pin(Finding finding, Phase phase) {
  ProcessOutcome& outcome = timeline_->outcome();
  if (phase.kind == Phase::Kind::test) {
    TestRun& run = outcome.runs[phase.index];
    if (!finding.stacks.empty()) identify(finding, (*tests_)[run.test].name);
    run.findings.push_back(std::move(finding));
  } else if (phase.kind != Phase::Kind::other_test) {
    outcome.outside_findings.push_back(
        {std::move(finding), timeline_->suite_at(phase), timeline_->describe(phase)});
  }
}

void ReportPinner::note_lost_report() {
  if (std::exchange(has_lost_a_report_, true)) return;
  ProcessOutcome& outcome = timeline_->outcome();
  outcome.problems.push_back(
      {.kind = ProblemSeen::Kind::no_verdict,
       .process = outcome.process,
       .title = "a sanitizer's report was lost, or would have been",
       .remedy =
           "Reports go to a folder in TMPDIR: it needs free space, and the tests must leave it alone."});
}

void ReportPinner::watch_room_for_reports() {
  if (folder_.is_full()) note_lost_report();
}

void ReportPinner::doubt_passes_if_reports_are_lost() {
  if (folder_.may_have_lost_a_report()) note_lost_report();
  if (!has_lost_a_report_) return;
  for (TestRun& run : timeline_->outcome().runs) {
    if (run.is_red()) continue;
    run.status = Status::not_run;
    run.message = "a sanitizer's report on it may be lost";
  }
}

// Those reports are read when the process ends, and a verdict before then would outlast a kill of sanrun.
void ReportPinner::hold_back_tests_with_child_reports() {
  for (const std::string& file : folder_.runtimes_files()) {
    const Phase phase = timeline_->phase(phase_of_child_file(file).value_or(0));
    if (phase.kind == Phase::Kind::test && phase.index < timeline_->finished_runs())
      timeline_->outcome().runs[phase.index].leak_check = LeakCheck::suspected;
  }
}

void ReportPinner::take_report(std::string_view file) {
  if (std::error_code missing; std::filesystem::is_empty(folder_ / file, missing) || missing)
    note_lost_report();
  ParsedLog log = folder_.parse(file);
  note_tool_state(log);
  const Phase phase = timeline_->phase(timeline_->current_phase_number());
  for (Report& report : log.reports) {
    // A check that the test makes itself also shows earlier tests' leaks. The last check says whose they are.
    if (is_one_test_) {
      pin_once(std::move(report.finding));
    } else if (!is_leak(report.finding)) {
      pin(std::move(report.finding), phase);
    }
  }
}

void ReportPinner::take_printed_reports(std::string_view output, bool are_in_current_phase) {
  for (Report& report : parse_reports(output).reports) {
    if (report.finding.tool != Tool::ubsan) continue;
    if (are_in_current_phase) {
      pin(std::move(report.finding), timeline_->last_phase());
    } else {
      unplaced_printed_.push_back(std::move(report.finding));
    }
  }
}

void ReportPinner::take_leak_check(probe::CheckKind kind, bool found_leaks, std::string_view file) {
  const ParsedLog log = folder_.parse(file);
  note_tool_state(log);
  if (found_leaks && log.reports.empty()) {
    note_lost_report();
    return;
  }
  ProcessOutcome& outcome = timeline_->outcome();
  const Phase::Kind where = timeline_->last_phase().kind;
  const bool is_in_test = where == Phase::Kind::test || where == Phase::Kind::other_test;
  const bool is_proof = kind == probe::CheckKind::final || (kind == probe::CheckKind::dying && !is_in_test);
  if (log.leak_limit_reached && !is_proof) return;

  leaking_fixtures_.clear();
  for (std::size_t run = 0; run < timeline_->finished_runs(); ++run)
    outcome.runs[run].leak_check = LeakCheck::done;
  if (is_proof) {
    outcome.leak_limit_reached = log.leak_limit_reached;
    pin_leaks(log, file, kind == probe::CheckKind::dying);
  } else {
    suspect_leaks(log, file, kind);
  }
  if (kind == probe::CheckKind::boundary) hold_back_tests_with_child_reports();
  // Another thread may have reported while the check ran.
  for (const Report& report : log.reports) {
    if (!is_leak(report.finding) && kind != probe::CheckKind::dying)
      pin(report.finding, timeline_->last_phase());
  }
  if (!file.empty()) std::filesystem::remove(folder_ / file);
}

void ReportPinner::pin_leaks(const ParsedLog& log, std::string_view file, bool only_on_tests) {
  const LeakShares shares(folder_ / file);
  for (const Report& leak : log.reports) {
    if (!is_leak(leak.finding)) continue;
    for (const LeakedObject& object : leak.objects) leaked_addresses_.insert(object.address);
    std::size_t copies = 0;
    for (const auto& [number, share] : shares.of(leak)) {
      const Phase phase = timeline_->phase(number);
      if (phase.kind == Phase::Kind::other_test) continue;
      if (only_on_tests && phase.kind != Phase::Kind::test) {
        suspect_fixture(number);
        continue;
      }
      // An id that rests on a test's own body is only settled once the test is known.
      const bool in_full = copies++ < most_full_copies || leak.finding.function.starts_with("TestBody");
      pin(share_of(leak.finding, share, in_full), phase);
    }
  }
}

void ReportPinner::suspect_leaks(const ParsedLog& log, std::string_view file, probe::CheckKind kind) {
  std::vector<TestRun>& runs = timeline_->outcome().runs;
  const std::size_t finished = timeline_->finished_runs();
  const LeakShares shares(folder_ / file);
  for (const Report& leak : log.reports) {
    if (!is_leak(leak.finding)) continue;
    if (leak.objects.empty() || !shares.has_tags()) {
      for (std::size_t run = 0; run < finished; ++run) runs[run].leak_check = LeakCheck::suspected;
      return;
    }
    for (const auto& [number, share] : shares.of(leak)) {
      const Phase phase = timeline_->phase(number);
      if (phase.kind != Phase::Kind::test) {
        suspect_fixture(number);
      } else if (phase.index < finished) {
        runs[phase.index].leak_check = LeakCheck::suspected;
      }
    }
  }
  if (kind == probe::CheckKind::boundary && finished > 0) {
    runs[finished - 1].was_clean_at_its_end = runs[finished - 1].leak_check == LeakCheck::done;
  }
}

void ReportPinner::suspect_fixture(std::size_t phase_number) {
  // A check hides the framework's frames, which hold what the current phase has allocated.
  if (phase_number != timeline_->current_phase_number()) leaking_fixtures_.insert(phase_number);
}

void ReportPinner::take_death_test(std::string_view file, std::string_view pattern) {
  const Phase phase = timeline_->phase(timeline_->current_phase_number());
  if (phase.kind != Phase::Kind::test) return;
  const bool was_asked_for = asks_for(pattern, read_file(folder_ / file, longest_stacks));
  for (Report& report : folder_.parse(file).reports) {
    timeline_->outcome().runs[phase.index].death_reports.push_back(
        {std::move(report.finding), was_asked_for});
  }
}

void ReportPinner::take_stacks(std::string_view file) {
  const std::string text = read_file(folder_ / file, longest_stacks);
  for (std::string_view rest = text; !rest.empty() && stacks_.size() < longest_stacks;) {
    const std::string_view line = take_line(rest);
    const bool is_probes_own = contains(line, "runner/probe/") || contains(line, "libsanrun-probe") ||
                               contains(line, "__sanitizer_print_stack_trace");
    if (!is_probes_own) stacks_.append(line).append("\n");
  }
}

void ReportPinner::take_child_file(const std::string& file, std::size_t phase_number) {
  ParsedLog log = folder_.parse(file);
  const Phase phase = timeline_->phase(phase_number);
  const LeakShares shares(folder_ / file);
  for (Report& report : log.reports) {
    if (!is_leak(report.finding) || !shares.has_tags()) {
      pin(std::move(report.finding), phase);
    } else if (const auto by_phase = shares.of(report); by_phase.contains(phase_number)) {
      // A forked child also reports the leaks that it inherited.
      pin(share_of(report.finding, by_phase.at(phase_number), true), phase);
    }
  }
  if (log.stray_summaries.empty() || phase.kind != Phase::Kind::test) return;
  timeline_->load_output(phase.index);
  for (Finding& finding :
       findings_behind(log.stray_summaries, timeline_->outcome().runs[phase.index].output)) {
    pin(std::move(finding), phase);
  }
}

void ReportPinner::take_remaining_files(int process_id, bool was_dying) {
  for (const std::string& file : folder_.runtimes_files()) {
    if (const auto phase_number = phase_of_child_file(file)) {
      take_child_file(file, *phase_number);
      continue;
    }
    ParsedLog log = folder_.parse(file);
    const bool is_own = file.ends_with(fmt::format(".{}", process_id));
    if (is_own) note_tool_state(log);
    for (Report& report : log.reports) {
      if (!is_own) {
        timeline_->outcome().outside_findings.push_back(
            {std::move(report.finding), "", "in a child process"});
      } else if (is_leak(report.finding)) {
        // The process died of a check that the program made itself.
        pin_unplaced(std::move(report.finding), false);
      } else if (!was_dying) {
        pin(std::move(report.finding), timeline_->last_phase());
      }
    }
  }
}

// A forked child also reports the leaks that it inherited.
void ReportPinner::pin_once(Finding finding) {
  pin(std::move(finding), {Phase::Kind::test, 0});
  std::vector<Finding>& findings = timeline_->outcome().runs.front().findings;
  if (std::ranges::find(findings, findings.back().id, &Finding::id) != findings.end() - 1)
    findings.pop_back();
}

void ReportPinner::take_files_of_one_test(std::string_view output) {
  for (Finding& finding : unplaced_printed_) pin_once(std::move(finding));
  for (const std::string& file : folder_.runtimes_files()) {
    ParsedLog log = folder_.parse(file);
    note_tool_state(log);
    timeline_->outcome().leak_limit_reached |= log.leak_limit_reached;
    for (Finding& finding : findings_behind(log.stray_summaries, output)) pin_once(std::move(finding));
    for (Report& report : log.reports) pin_once(std::move(report.finding));
  }
}

void ReportPinner::take_reports_in_output(std::string_view output) {
  ParsedLog log = parse_reports(output);
  if (!leak_check_failure_) leak_check_failure_ = log.leak_check_failure;
  for (Report& report : log.reports) {
    if (report.finding.tool != Tool::gpu) pin_once(std::move(report.finding));
  }
}

void ReportPinner::pin_unplaced(Finding finding, bool is_last) {
  ProcessOutcome& outcome = timeline_->outcome();
  const bool is_fatal = is_last && (finding.tool == Tool::asan || finding.tool == Tool::msan);
  if (is_fatal) {
    pin(std::move(finding), timeline_->last_phase());
  } else if (outcome.runs.empty() || allocated_outside_tests(finding)) {
    outcome.outside_findings.push_back({std::move(finding), "", "outside any test"});
  } else if (outcome.runs.size() == 1 && timeline_->ran_other_tests()) {
    outcome.outside_findings.push_back({std::move(finding), "",
                                        fmt::format("in {}, or in a test that always runs with it",
                                                    (*tests_)[outcome.runs.front().test].name)});
  } else if (outcome.runs.size() == 1) {
    pin(std::move(finding), {Phase::Kind::test, 0});
  } else {
    outcome.loose_findings.push_back(std::move(finding));
  }
}

void ReportPinner::take_unplaced_files(int process_id, std::string_view output, bool reports_are_in_output) {
  ProcessOutcome& outcome = timeline_->outcome();
  const auto take_own = [&](ParsedLog log) {
    note_tool_state(log);
    outcome.leak_limit_reached = outcome.leak_limit_reached || log.leak_limit_reached;
    for (Finding& finding : findings_behind(log.stray_summaries, output))
      pin_unplaced(std::move(finding), false);
    for (Report& report : log.reports) {
      pin_unplaced(std::move(report.finding), !reports_are_in_output && &report == &log.reports.back());
    }
  };
  if (reports_are_in_output) take_own(parse_reports(output));
  for (Finding& finding : unplaced_printed_) pin_unplaced(std::move(finding), false);

  std::vector<Finding> from_children;
  for (const std::string& file : folder_.runtimes_files()) {
    ParsedLog log = folder_.parse(file);
    if (file.ends_with(fmt::format(".{}", process_id))) {
      take_own(std::move(log));
      continue;
    }
    for (Finding& finding : findings_behind(log.stray_summaries, output))
      from_children.push_back(std::move(finding));
    for (Report& report : log.reports) from_children.push_back(std::move(report.finding));
  }
  for (Finding& finding : from_children) {
    const auto is_same = [&](const OutsideFinding& outside) { return outside.finding.id == finding.id; };
    if (std::ranges::any_of(outcome.outside_findings, is_same)) continue;
    if (outcome.runs.empty()) {
      outcome.outside_findings.push_back({std::move(finding), "", "in a child process"});
    } else {
      outcome.loose_child_findings.push_back(std::move(finding));
    }
  }
}

bool ReportPinner::has_seen_leak(const std::vector<std::uint64_t>& addresses, const Finding& leak,
                                 Phase phase) const {
  const auto is_leaked = [&](std::uint64_t address) { return leaked_addresses_.contains(address); };
  const auto is_same = [&](const Finding& other) {
    return other.tool == Tool::lsan && leak.line != 0 && other.line == leak.line &&
           other.signature == leak.signature;
  };
  const ProcessOutcome& outcome = timeline_->outcome();
  return std::ranges::all_of(addresses, is_leaked) ||
         (phase.kind == Phase::Kind::test
              ? std::ranges::any_of(outcome.runs[phase.index].findings, is_same)
              : std::ranges::any_of(outcome.outside_findings, is_same, &OutsideFinding::finding));
}

void ReportPinner::count_hit(const SuppressionHit& hit) {
  SuppressionHit& sum = hits_[hit.rule];
  sum = {hit.rule, sum.count + hit.count, sum.bytes + hit.bytes};
}

std::vector<SuppressionHit> ReportPinner::suppression_hits() const {
  std::vector<SuppressionHit> hits;
  hits.reserve(hits_.size());
  for (const auto& [rule, hit] : hits_) hits.push_back(hit);
  return hits;
}

}  // namespace sanrun
