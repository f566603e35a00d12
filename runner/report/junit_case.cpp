#include "report/junit_case.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "journal/schema.hpp"
#include "report/finding_text.hpp"
#include "report/wording.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

void add_paragraph(std::string& text, std::string_view paragraph) {
  if (trim(paragraph).empty()) return;
  if (!text.empty()) text += '\n';
  text += paragraph;
  if (!text.ends_with('\n')) text += '\n';
}

std::string report_of(const Finding& finding) {
  return fmt::format("Finding {}: {}\n{}", finding.id, describe(finding),
                     finding.text.empty() ? format_stacks(finding, "  ") : finding.text);
}

void add_reports(std::string& text, const Results& results, const std::vector<std::string>& ids) {
  for (const std::string& id : ids) {
    if (const FindingResult* found = results.finding(id)) add_paragraph(text, report_of(found->finding));
  }
}

std::string where_it_ran(const Results& results, const Attempt& attempt) {
  std::string text = fmt::format("in process {}", attempt.process);
  if (attempt.followed) text += ", after " + test_label(results, *attempt.followed);
  const ProcessStarted* const process = results.process(attempt.process);
  if (process != nullptr && !process->devices.empty())
    text += fmt::format(", on GPU {}", fmt::join(process->devices, ", "));
  return process == nullptr || process->log.empty() ? text : fmt::format("{} ({})", text, process->log);
}

std::string attempt_text(const Results& results, const Attempt& attempt) {
  std::string text;
  add_paragraph(text, attempt.message);
  add_paragraph(text, attempt.report);
  if (attempt.report.empty()) add_reports(text, results, attempt.findings);
  return text;
}

JunitOutcome further_attempt(std::string element, const Results& results, const Attempt& attempt) {
  const std::string status(name_of(attempt.status));
  std::string text = attempt_text(results, attempt);
  add_paragraph(text, attempt.output);
  return {std::move(element), status, status + " " + where_it_ran(results, attempt), std::move(text)};
}

// Only a known failure is shown as skipped; a GPU that does not gate is reported in full.
void show_if_known(const std::optional<Excuse>& excuse, JunitCase& result) {
  if (!is_known(excuse)) return;
  const JunitOutcome red = result.outcomes.front();
  result.outcomes = {{"skipped", "", red.message + excuse_note(excuse), red.text}};
}

void describe_red_test(const Results& results, const Reruns& reruns, TestIndex index, JunitCase& result) {
  const TestResult& test = results.tests[index];
  const Verdict& verdict = test.verdict();
  const std::vector<Attempt> attempts = test.attempts();
  const Attempt* const telling = telling_attempt(attempts, verdict.status);
  std::vector<std::string> unshown = verdict.findings;
  std::string text;
  add_paragraph(text, reason_of(results, verdict));
  if (telling != nullptr) {
    add_paragraph(text, attempt_text(results, *telling));
    for (const std::string& id : telling->findings) std::erase(unshown, id);
    result.out = telling->output;
  }
  add_reports(text, results, unshown);
  if (!verdict.findings.empty()) add_paragraph(text, "Findings: " + join(verdict.findings, ", "));
  if (telling != nullptr) {
    const std::string note = qualifier(verdict);
    add_paragraph(
        text, fmt::format("Seen {}{}{}.", where_it_ran(results, *telling), note.empty() ? "" : "; ", note));
  }
  add_paragraph(text, "Run it again:\n" + reruns.of_test(index));
  result.outcomes.push_back({"failure", std::string(name_of(verdict.status)), headline(results, test), text});
  for (const Attempt& attempt : attempts) {
    if (is_red(attempt.status) && &attempt != telling) {
      result.outcomes.push_back(further_attempt("rerunFailure", results, attempt));
    }
  }
}

// A flaky test failed by its own fault; a cleared one did not, and must not count as flaky.
void describe_earlier_failures(const Results& results, const TestResult& test, JunitCase& result) {
  for (const Attempt& attempt : test.attempts()) {
    if (!is_red(attempt.status)) continue;
    if (test.verdict().flaky) {
      result.outcomes.push_back(further_attempt("flakyFailure", results, attempt));
    } else {
      add_paragraph(result.out,
                    fmt::format("{}: this test was red {}.",
                                test.status() == Status::not_run ? "Undecided" : "Cleared by a recheck",
                                where_it_ran(results, attempt)));
      add_paragraph(result.out, attempt.message);
    }
  }
  if (test.status() == Status::passed) add_paragraph(result.out, reason_of(results, test.verdict()));
}

JunitCase case_of_finding(const Results& results, const Reruns& reruns, const FindingResult& found) {
  constexpr std::size_t most_named = 20;
  const Finding& finding = found.finding;
  const std::string places = join(describe_places(results, found, most_named), "; ");
  std::string text;
  add_paragraph(text, places);
  add_paragraph(text, report_of(finding));
  add_paragraph(text, "Run it again:\n" + reruns.of_finding(found));
  return {.classname = binary_label(results, found.binary) + ".sanrun",
          .name = fmt::format("{} {}", finding.kind, finding.id),
          .outcomes = {{"error", finding.kind, fmt::format("{}, {}", describe(finding), places), text}}};
}

JunitCase case_of_problem(const Results& results, const Reruns& reruns, const ProblemResult& result) {
  const ProblemSeen& problem = result.problem;
  std::string text;
  add_paragraph(text, problem.detail);
  add_paragraph(text, problem.remedy);
  if (const auto rerun = reruns.of_problem(problem)) add_paragraph(text, "Run it again:\n" + *rerun);
  JunitCase junit{.classname = problem.binary ? binary_label(results, *problem.binary) + ".sanrun" : "sanrun",
                  .name = problem.title,
                  .outcomes = {{"error", std::string(schema::names<ProblemSeen::Kind>.name_of(problem.kind)),
                                describe_problem(results, result), text}}};
  show_if_known(result.excuse, junit);
  return junit;
}

}  // namespace

JunitCase junit_case_of(const Results& results, const Reruns& reruns, TestIndex test) {
  const TestResult& tested = results.tests.at(test);
  JunitCase result{.classname = binary_label(results, tested.binary()),
                   .name = tested.name(),
                   .seconds = tested.seconds()};
  // A dot ends a suite's name, but not in a sentence or a plain program's name.
  const std::size_t dot = result.name.find_first_of(". ");
  if (dot != std::string::npos && result.name[dot] == '.' && dot > 0 && dot + 1 < result.name.size() &&
      result.name != result.classname) {
    result.classname.append(".").append(result.name, 0, dot);
    result.name.erase(0, dot + 1);
  }
  if (tested.passed_at_once()) return result;

  if (is_red(tested.status())) {
    describe_red_test(results, reruns, test, result);
    show_if_known(results.excuse_of(test), result);
  } else {
    describe_earlier_failures(results, tested, result);
  }
  if (tested.status() == Status::skipped)
    result.outcomes.push_back({"skipped", "", headline(results, tested), ""});
  if (tested.status() == Status::not_run)
    result.outcomes.push_back({"error", "not-run", headline(results, tested), ""});
  for (const Finding& report : tested.death_reports()) {
    add_paragraph(result.err, "A death test's child died of this report.\n" + report_of(report));
  }
  return result;
}

std::vector<JunitCase> junit_cases_outside_tests(const Results& results, const Reruns& reruns) {
  std::vector<JunitCase> cases;
  for (const FindingResult& finding : results.findings) {
    // It can gate through a test that is not blamed, or a run that blames none.
    const bool gates_unseen = finding.gates() && std::ranges::all_of(finding.tests, [&](TestIndex test) {
                                return is_known(results.excuse_of(test));
                              });
    if (!finding.finding.is_advisory &&
        (finding.tests.empty() || !finding.outside_tests.empty() || gates_unseen)) {
      show_if_known(finding.excuse, cases.emplace_back(case_of_finding(results, reruns, finding)));
    }
  }
  for (const ProblemResult& problem : results.problems)
    cases.push_back(case_of_problem(results, reruns, problem));
  if (!results.run.skip_reason.empty()) {
    cases.push_back({.classname = "sanrun",
                     .name = results.run.suite,
                     .outcomes = {{"skipped", "", describe_gate(results).value_or(""), ""}}});
  }
  if (const auto early_end = describe_early_end(results)) {
    cases.push_back({.classname = "sanrun",
                     .name = "the run is complete",
                     .outcomes = {{"error", "incomplete", *early_end, ""}}});
  }
  return cases;
}

}  // namespace sanrun
