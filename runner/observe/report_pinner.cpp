#include "observe/report_pinner.hpp"

#include <algorithm>
#include <utility>

#include "findings/identity.hpp"
#include "logs/leak_folding.hpp"
#include "observe/exit_reports.hpp"
#include "observe/leak_shares.hpp"
#include "os/files.hpp"
#include "suppressions/rules.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t longest_stacks = std::size_t{64} << 10U;

// A pattern that any text matches asks for nothing.
bool asks_for(std::string_view pattern, std::string_view report) {
  try {
    const Regex regex(pattern);
    return regex.found_in(report) && !regex.found_in("") && !regex.found_in("x");
  } catch (const std::runtime_error&) {
    return false;
  }
}

ParsedLog folded_reports_in(std::string_view output) {
  ParsedLog log = parse_reports(output);
  fold_leaks(log);
  return log;
}

bool is_printed_only_outside_tests(const Finding& finding, const DividedOutput& output) {
  std::string_view text = finding.text;
  std::string_view heading = take_line(text);
  if (heading.starts_with("=====")) heading = take_line(text);
  return !is_leak(finding) && !heading.empty() && contains(output.outside_tests, heading) &&
         !contains(output.in_tests, heading);
}

}  // namespace

void ReportPinner::note_tool_state(const ParsedLog& log) {
  if (!tool_failure_) tool_failure_ = log.startup_failure;
  if (!leak_check_failure_) leak_check_failure_ = log.leak_check_failure;
  leak_check_ran_ = leak_check_ran_ || log.leak_check_ran;
  for (const SuppressionHit& hit : log.suppression_hits) hits_[hit.rule] = hit;
}

std::string ReportPinner::name_of_test_at(Phase phase) const {
  return phase.kind == Phase::Kind::test ? (*tests_)[timeline_->outcome().runs[phase.index].test].name
                                         : timeline_->place_of(phase).test;
}

bool ReportPinner::is_known_from_outside_tests(const Finding& finding) const {
  return findings_without_tests_ != nullptr && findings_without_tests_->contains(finding.id);
}

void ReportPinner::pin(Finding finding, Phase phase) {
  ProcessOutcome& outcome = timeline_->outcome();
  if (is_known_from_outside_tests(finding)) return outcome.outside_findings.push_back({std::move(finding)});
  if (phase.kind == Phase::Kind::shared) return pin_unplaced(std::move(finding), false);
  if (phase.kind == Phase::Kind::after_end && !is_leak(finding)) {
    const std::vector<std::size_t> shown = runs_shown_by(finding, outcome.runs, *tests_);
    if (shown.size() > 1) return outcome.loose_findings.push_back(std::move(finding));
    if (shown.size() == 1) phase = {Phase::Kind::test, static_cast<std::uint32_t>(shown.front())};
  }
  if (phase.is_any_test() && !finding.stacks.empty()) identify(finding, name_of_test_at(phase));
  if (phase.kind == Phase::Kind::test) {
    outcome.runs[phase.index].findings.push_back(std::move(finding));
    timeline_->mark_red(phase);
    return;
  }
  // A test that began as the process was being ended will run again, and has had no chance to clean up.
  if (phase.kind == Phase::Kind::unplaced && is_leak(finding) && !outcome.has_several_processes) return;
  outcome.outside_findings.push_back({std::move(finding), timeline_->place_of(phase)});
}

void ReportPinner::pin_own_error(Finding finding, Phase phase) {
  if (!finding.is_advisory) own_errors_.push_back({finding.tool, phase});
  pin(std::move(finding), phase);
}

void ReportPinner::pin_own_errors(const ParsedLog& log, Phase phase) {
  summaries_.add(log, "", timeline_->current_phase_number());
  for (const Report& report : log.reports) {
    if (!is_leak(report.finding)) pin_own_error(report.finding, phase);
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

void ReportPinner::read_report(std::string_view file) {
  if (std::error_code missing; std::filesystem::is_empty(folder_ / file, missing) || missing)
    note_lost_report();
  ParsedLog log = folder_.parse(file);
  note_tool_state(log);
  if (is_one_test_) {
    timeline_->outcome().leak_limit_reached |= log.leak_limit_reached;
    summaries_.add(log, "", 0);
    for (Report& report : log.reports) pin_once(std::move(report.finding));
    return;
  }
  // A check that the test makes itself also shows earlier tests' leaks. The last check says whose they are.
  own_check_found_leaks_ |= std::ranges::any_of(log.reports, is_leak, &Report::finding);
  pin_own_errors(log, timeline_->phase(timeline_->current_phase_number()));
}

void ReportPinner::read_printed_reports(std::string_view output, bool are_in_current_phase) {
  for (Report& report : parse_reports(output).reports) {
    if (report.finding.tool != Tool::ubsan) continue;
    if (are_in_current_phase) {
      pin_own_error(std::move(report.finding), timeline_->last_phase());
    } else {
      unplaced_printed_.push_back(std::move(report.finding));
    }
  }
}

void ReportPinner::read_death_test(std::string_view file, std::string_view pattern) {
  const Phase phase = timeline_->phase(timeline_->current_phase_number());
  if (phase.kind != Phase::Kind::test) return;
  const bool was_asked_for = asks_for(pattern, read_file(folder_ / file, longest_stacks));
  for (Report& report : folder_.parse(file).reports) {
    timeline_->outcome().runs[phase.index].death_reports.push_back(
        {std::move(report.finding), was_asked_for});
  }
}

void ReportPinner::read_stacks(std::string_view file) {
  const std::string text = read_file(folder_ / file, longest_stacks);
  for (std::string_view rest = text; !rest.empty() && stacks_.size() < longest_stacks;) {
    const std::string_view line = take_line(rest);
    const bool is_probes_own = contains(line, "runner/probe/") || contains(line, "libsanrun-probe") ||
                               contains(line, "__sanitizer_print_stack_trace");
    if (!is_probes_own) stacks_.append(line).append("\n");
  }
}

void ReportPinner::read_child_file(const std::string& file, std::size_t phase_number) {
  ParsedLog log = folder_.parse(file);
  summaries_.add(log, writer_of(file), phase_number);
  const Phase phase = timeline_->phase(phase_number);
  const LeakShares shares(folder_, file);
  for (Report& report : log.reports) {
    if (!is_leak(report.finding) || !shares.has_tags()) {
      pin(std::move(report.finding), phase);
    } else if (const auto by_phase = shares.of(report); by_phase.contains(phase_number)) {
      // A forked child also reports the leaks that it inherited.
      pin(share_of(report.finding, by_phase.at(phase_number), true), phase);
    }
  }
}

void ReportPinner::read_last_own_file(const std::string& file, bool was_dying) {
  ParsedLog log = folder_.parse(file);
  note_tool_state(log);
  if (!was_dying) pin_own_errors(log, timeline_->last_phase());
  for (Report& report : log.reports) {
    if (!is_leak(report.finding)) continue;
    // The process died of a check that the program made itself.
    own_check_found_leaks_ = true;
    pin_unplaced(std::move(report.finding), false);
  }
}

void ReportPinner::pin_from_unknown_child(Finding finding) {
  ProcessOutcome& outcome = timeline_->outcome();
  outcome.outside_findings.push_back(
      {std::move(finding),
       {outcome.has_several_processes ? Place::Kind::one_of_several_processes : Place::Kind::child}});
}

void ReportPinner::read_remaining_files(int process_id, bool was_dying,
                                        const std::function<std::string()>& whole_output) {
  const std::vector<std::string> files = folder_.runtimes_files();
  // At its first report, GCC's UBSan points a forked child's libasan back at the parent's path.
  std::map<std::string_view, std::size_t> phases_of_children;
  for (const std::string& file : files) {
    if (const auto phase_number = phase_of_child_file(file))
      phases_of_children[writer_of(file)] = *phase_number;
  }
  UbsanSummaries of_unknown_children;
  for (const std::string& file : files) {
    if (const auto phase_number = phase_of_child_file(file)) {
      read_child_file(file, *phase_number);
    } else if (writer_of(file) == std::to_string(process_id)) {
      read_last_own_file(file, was_dying);
    } else if (const auto child = phases_of_children.find(writer_of(file));
               child != phases_of_children.end()) {
      read_child_file(file, child->second);
    } else {
      ParsedLog log = folder_.parse(file);
      of_unknown_children.add(log, writer_of(file), 0);
      for (Report& report : log.reports) pin_from_unknown_child(std::move(report.finding));
    }
  }
  PrintedUbsanReports printed(whole_output);
  for (const UbsanSummaries::Summary& summary : of_unknown_children.without_report())
    pin_from_unknown_child(printed.behind(summary.finding).value_or(summary.finding));
  for (const UbsanSummaries::Summary& summary : summaries_.without_report()) {
    const Phase phase = timeline_->phase(summary.phase_number);
    std::optional<Finding> report =
        PrintedUbsanReports([&] { return timeline_->output_of_test_at(phase); }).behind(summary.finding);
    if (!report) report = printed.behind(summary.finding);
    if (summary.writer.empty()) own_errors_.push_back({Tool::ubsan, phase});
    pin(report.value_or(summary.finding), phase);
  }
}

// A forked child also reports the leaks that it inherited.
void ReportPinner::pin_once(Finding finding) {
  pin(std::move(finding), {Phase::Kind::test, 0});
  std::vector<Finding>& findings = timeline_->outcome().runs.front().findings;
  const auto is_the_same = [&](const Finding& other) {
    return other.id == findings.back().id && (!keeps_every_stack_ || other.stacks == findings.back().stacks);
  };
  if (std::ranges::find_if(findings, is_the_same) != findings.end() - 1) findings.pop_back();
}

void ReportPinner::read_files_of_one_test(std::string_view output) {
  for (Finding& finding : unplaced_printed_) pin_once(std::move(finding));
  for (const std::string& file : folder_.runtimes_files()) {
    ParsedLog log = folder_.parse(file);
    note_tool_state(log);
    timeline_->outcome().leak_limit_reached |= log.leak_limit_reached;
    summaries_.add(log, "", 0);
    for (Report& report : log.reports) pin_once(std::move(report.finding));
  }
  PrintedUbsanReports printed([&] { return std::string(output); });
  for (const UbsanSummaries::Summary& summary : summaries_.without_report())
    pin_once(printed.behind(summary.finding).value_or(summary.finding));
}

void ReportPinner::read_reports_in_output(std::string_view output) {
  ParsedLog log = folded_reports_in(output);
  if (!leak_check_failure_) leak_check_failure_ = log.leak_check_failure;
  for (Report& report : log.reports) {
    if (report.finding.tool != Tool::gpu) pin_once(std::move(report.finding));
  }
}

void ReportPinner::pin_unplaced(Finding finding, bool is_last) {
  ProcessOutcome& outcome = timeline_->outcome();
  const std::vector<TestIndex>& asked_for = timeline_->first_tests_asked_for();
  const bool is_fatal = is_last && (finding.tool == Tool::asan || finding.tool == Tool::msan);
  if (is_fatal || outcome.has_several_processes) {
    pin_own_error(std::move(finding), timeline_->last_phase());
  } else if (outcome.runs.empty() ||
             (findings_without_tests_ != nullptr ? is_known_from_outside_tests(finding)
                                                 : allocated_outside_tests(finding))) {
    outcome.outside_findings.push_back({std::move(finding)});
  } else if (asked_for.size() <= 1 && timeline_->ran_other_tests()) {
    const TestIndex test = asked_for.empty() ? outcome.runs.front().test : asked_for.front();
    outcome.outside_findings.push_back(
        {std::move(finding), {.kind = Place::Kind::test_or_its_twin, .test = (*tests_)[test].name}});
  } else if (outcome.runs.size() == 1) {
    pin(std::move(finding), {Phase::Kind::test, 0});
  } else {
    outcome.loose_findings.push_back(std::move(finding));
  }
}

void ReportPinner::read_unplaced_files(int process_id, std::string_view output, bool reports_are_in_output,
                                       const Adapter& adapter) {
  ProcessOutcome& outcome = timeline_->outcome();
  PrintedUbsanReports printed([&] { return std::string(output); });
  std::optional<DividedOutput> divided;
  const auto is_from_outside_tests = [&](const Finding& finding) {
    if (!divided) divided = outcome.has_several_processes ? DividedOutput() : adapter.divide_output(output);
    return is_printed_only_outside_tests(finding, *divided);
  };
  const auto findings_in = [&](ParsedLog log) {
    std::vector<Finding> findings;
    findings.reserve(log.stray_summaries.size() + log.reports.size());
    for (const Report& summary : log.stray_summaries)
      findings.push_back(printed.behind(summary.finding).value_or(summary.finding));
    for (Report& report : log.reports) findings.push_back(std::move(report.finding));
    std::erase_if(findings, [&](const Finding& finding) {
      if (!is_from_outside_tests(finding)) return false;
      outcome.outside_findings.push_back({finding});
      return true;
    });
    return findings;
  };
  const auto pin_own = [&](ParsedLog log) {
    note_tool_state(log);
    outcome.leak_limit_reached = outcome.leak_limit_reached || log.leak_limit_reached;
    std::vector<Finding> findings = findings_in(std::move(log));
    for (std::size_t index = 0; index < findings.size(); ++index)
      pin_unplaced(std::move(findings[index]), !reports_are_in_output && index + 1 == findings.size());
  };
  if (reports_are_in_output) pin_own(folded_reports_in(output));
  for (Finding& finding : unplaced_printed_) pin_unplaced(std::move(finding), false);

  std::vector<Finding> from_children;
  for (const std::string& file : folder_.runtimes_files()) {
    if (writer_of(file) == std::to_string(process_id)) {
      pin_own(folder_.parse(file));
    } else {
      std::ranges::move(findings_in(folder_.parse(file)), std::back_inserter(from_children));
    }
  }
  for (Finding& finding : from_children) {
    const auto is_same = [&](const OutsideFinding& outside) { return outside.finding.id == finding.id; };
    if (std::ranges::any_of(outcome.outside_findings, is_same)) continue;
    if (outcome.runs.empty()) {
      pin_from_unknown_child(std::move(finding));
    } else {
      outcome.loose_child_findings.push_back(std::move(finding));
    }
  }
}

void ReportPinner::apply_own_rules(const std::vector<SuppressionRule>* rules) {
  if (rules == nullptr) return;
  const auto is_hidden = [&](const Finding& finding) {
    const SuppressionRule* rule = is_leak(finding) ? nullptr : own_rule_for(finding, *rules);
    if (rule == nullptr) return false;
    count_hit({rule->rule, 1, 0});
    // A hidden report must not explain why the process ended badly.
    std::erase_if(own_errors_, [&](const OwnError& error) { return error.tool == finding.tool; });
    return true;
  };
  ProcessOutcome& outcome = timeline_->outcome();
  for (TestRun& run : outcome.runs) std::erase_if(run.findings, is_hidden);
  std::erase_if(outcome.loose_findings, is_hidden);
  std::erase_if(outcome.loose_child_findings, is_hidden);
  std::erase_if(outcome.outside_findings, [&](const OutsideFinding& one) { return is_hidden(one.finding); });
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
