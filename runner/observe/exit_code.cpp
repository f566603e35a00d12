#include "observe/exit_code.hpp"

#include <algorithm>

namespace sanrun {
namespace {

template <typename Wanted>
bool has_finding(const ProcessOutcome& outcome, Wanted wanted) {
  const auto counts = [&](const Finding& finding) { return !finding.is_advisory && wanted(finding); };
  return std::ranges::any_of(outcome.runs,
                             [&](const TestRun& run) { return std::ranges::any_of(run.findings, counts); }) ||
         std::ranges::any_of(outcome.outside_findings, counts, &OutsideFinding::finding) ||
         std::ranges::any_of(outcome.loose_findings, counts);
}

bool has_error_in_last_phase(const Timeline& timeline, const ReportPinner& reports, bool must_be_fatal) {
  return std::ranges::any_of(reports.own_errors(), [&](const ReportPinner::OwnError& error) {
    const bool may_go_on = error.tool == Tool::ubsan || error.tool == Tool::tsan;
    return error.phase == timeline.last_phase() && !(must_be_fatal && may_go_on);
  });
}

class ExitCodeJudge {
 public:
  ExitCodeJudge(const Timeline& timeline, const ReportPinner& reports, const ExitFacts& facts)
      : timeline_(timeline), outcome_(timeline.outcome()), reports_(reports), facts_(facts) {}

  ExitJudgement without_probe(int code) const {
    if (have_tests_failed() || has_finding(outcome_, [](const Finding&) { return true; }))
      return {.is_in_doubt = has_red_run()};
    return {code};
  }

  ExitJudgement with_probe(int code, const ExitCalls& calls) const {
    if (!calls.of_main) {
      if (is_from_a_tool(code)) return {};
      return have_tests_failed() ? ExitJudgement{.is_in_doubt = has_red_run()} : ExitJudgement{code};
    }
    ExitJudgement judgement = of_main(*calls.of_main);
    if (calls.of_handler) {
      if (!is_from_tsan(*calls.of_handler)) judgement.unexplained_code = calls.of_handler;
    } else if (code != *calls.of_main && !is_from_a_tool(code)) {
      // A wrapper may only have put main's failure in its own words.
      if (facts_.is_wrapped && *calls.of_main != 0) {
        judgement.is_in_doubt = has_red_run();
      } else {
        judgement.unexplained_code = code;
      }
    }
    return judgement;
  }

 private:
  ExitJudgement of_main(int code) const {
    if (code == 0 || is_from_tsan(code)) return {};
    if (!have_tests_failed() && !has_own_check_failed()) return {code};
    const bool is_frameworks = timeline_.program_passed() == false && facts_.reader != nullptr &&
                               facts_.reader->is_code_of_failed_tests(code);
    return {.is_in_doubt = !is_frameworks && has_red_run()};
  }

  bool has_red_run() const { return std::ranges::any_of(outcome_.runs, &TestRun::is_red); }

  bool have_tests_failed() const {
    return timeline_.program_passed() == false ||
           std::ranges::any_of(outcome_.runs, is_red, &TestRun::status);
  }

  bool has_report_of(Tool tool) const {
    return has_finding(outcome_, [&](const Finding& finding) { return finding.tool == tool; });
  }

  // The probe's leak check leaves the exit code alone, but the program may have made one of its own.
  bool has_own_check_failed() const { return reports_.own_check_found_leaks() && has_report_of(Tool::lsan); }

  // It is the only runtime that ends a process through libc, as the program itself would.
  bool is_from_tsan(int code) const { return code == facts_.tsan_exit_code && has_report_of(Tool::tsan); }

  // For a code that the program did not ask for.
  bool is_from_a_tool(int code) const {
    return is_from_tsan(code) || has_own_check_failed() ||
           has_error_in_last_phase(timeline_, reports_, false) || has_report_of(Tool::msan) ||
           (facts_.is_wrapped && has_report_of(Tool::gpu));
  }

  const Timeline& timeline_;
  const ProcessOutcome& outcome_;
  const ReportPinner& reports_;
  const ExitFacts& facts_;
};

}  // namespace

void ExitCalls::add(int code) {
  if (!of_main) {
    of_main = code;
  } else if (!of_handler && code != 0) {
    of_handler = code;
  }
}

ExitJudgement judge_exit_code(int code, const Timeline& timeline, const ReportPinner& reports,
                              const ExitFacts& facts) {
  if (code == 0) return {};
  const ExitCodeJudge judge(timeline, reports, facts);
  return facts.calls ? judge.with_probe(code, *facts.calls) : judge.without_probe(code);
}

bool died_of_report(const Timeline& timeline, const ReportPinner& reports, const ExitFacts& facts) {
  const Ending& ending = timeline.outcome().ending;
  if (std::holds_alternative<Signalled>(ending)) return has_error_in_last_phase(timeline, reports, true);
  // No report is the cause of an exit that the program itself called for.
  const bool was_called_for = facts.calls && facts.calls->of_main;
  return std::holds_alternative<Exited>(ending) && has_error_in_last_phase(timeline, reports, was_called_for);
}

}  // namespace sanrun
