#include "observe/conclusion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "os/descendants.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

class Conclusion {
 public:
  Conclusion(Timeline& timeline, const ReportPinner& reports, const EndFacts& facts)
      : timeline_(timeline),
        outcome_(timeline.outcome()),
        reports_(reports),
        facts_(facts),
        phase_(timeline.last_phase()) {}

  void draw() {
    outcome_.stop = stop();
    if (outcome_.has_several_processes) return refuse_several_processes();
    for (const SuiteRecord& suite : timeline_.suites()) {
      outcome_.suites.push_back(
          {suite.name, suite.first_run, suite.end_run, suite.is_torn_down, suite.holds_device_objects});
      judge_suite(suite);
    }
    judge_global_fixtures();
    if (std::holds_alternative<Interrupted>(outcome_.ending)) {
      if (phase_.kind == Phase::Kind::test) outcome_.runs[phase_.index].message = "the run was interrupted";
    } else if (const auto& failure = reports_.leak_check_failure()) {
      outcome_.cannot_check_leaks = true;
      outcome_.problems.push_back(no_verdict(*failure));
    } else {
      judge_ending();
    }
    for (const UnselectedRun& unselected : timeline_.unselected_runs()) judge_unselected(unselected);
  }

 private:
  void refuse_several_processes() {
    outcome_.problems.push_back(no_verdict(
        {.title = "several processes (ranks) ran the tests at once, so no result can be given to a test",
         .remedy = "Run them as one test: pass --framework plain."}));
  }

  void judge_unselected(const UnselectedRun& unselected) {
    const TestRun& run = unselected.run;
    const bool has_suite_passed = unselected.suite && timeline_.suites()[*unselected.suite].passed == true;
    if (!is_red(run.status) || (run.may_be_skip && (has_suite_passed || run.message.empty()))) return;
    ProblemSeen problem =
        failure(fmt::format("{} ran although it was not selected: {}", unselected.name, name_of(run.status)),
                run.message, {.kind = Place::Kind::unselected_test, .test = unselected.name});
    problem.status_of_unselected_test = run.status;
    outcome_.problems.push_back(std::move(problem));
  }

  Stop stop() const {
    if (facts_.retired) return Stop::retired;
    switch (phase_.kind) {
      case Phase::Kind::start_up:
      case Phase::Kind::global_set_up:
        return Stop::in_start_up;
      case Phase::Kind::suite_set_up:
        return Stop::in_suite_set_up;
      case Phase::Kind::test:
      case Phase::Kind::other_test:
        return Stop::in_test;
      case Phase::Kind::shared:
      case Phase::Kind::after_test:
      case Phase::Kind::outside_suites:
        return Stop::between_tests;
      case Phase::Kind::after_end:
      case Phase::Kind::unplaced:
        break;
    }
    return Stop::after_last_test;
  }

  ProblemSeen failure(std::string title, std::string detail, Place place = {}) const {
    return {.process = outcome_.process,
            .place = std::move(place),
            .title = std::move(title),
            .detail = std::move(detail)};
  }

  ProblemSeen no_verdict(const ToolFailure& cause) const {
    return {.kind = ProblemSeen::Kind::no_verdict,
            .process = outcome_.process,
            .title = cause.title,
            .remedy = cause.remedy};
  }

  // GoogleTest skips, with no message, the tests whose set-up has failed.
  std::vector<TestIndex> skipped_among(std::size_t first, std::size_t end) {
    std::vector<TestIndex> tests;
    for (TestRun& run : std::span(outcome_.runs).subspan(first, end - first)) {
      if (run.message.empty() && std::exchange(run.may_be_skip, false)) run.status = Status::skipped;
      if (run.status == Status::skipped && run.message.empty()) tests.push_back(run.test);
    }
    return tests;
  }

  // GoogleTest 1.10 passes a suite whose set-up has failed, and its events do not tell that from a skip.
  void warn_of_ignored_remarks(const SuiteRecord& suite) {
    const std::string remarks = suite.set_up_remarks + suite.tear_down_remarks;
    if (remarks.empty() || suite.first_run == suite.end_run ||
        outcome_.runs[suite.first_run].status == Status::skipped)
      return;
    std::string_view text = remarks;
    outcome_.warnings.push_back(
        fmt::format("the framework ignored a failure or a skip in the set-up or tear-down of suite {}: {}",
                    suite.name, take_line(text)));
  }

  void judge_suite(const SuiteRecord& suite) {
    if (suite.passed == true) {
      warn_of_ignored_remarks(suite);
      for (TestRun& run :
           std::span(outcome_.runs).subspan(suite.first_run, suite.end_run - suite.first_run)) {
        if (std::exchange(run.may_be_skip, false)) run.status = Status::skipped;
      }
      return;
    }
    if (suite.set_up_has_failed || (!suite.set_up_remarks.empty() && suite.passed == false)) {
      outcome_.failed_set_ups.push_back(
          {.problem = failure("the set-up of suite " + suite.name + " failed", suite.set_up_remarks,
                              {Place::Kind::suite_set_up, suite.name}),
           .tests = skipped_among(suite.first_run, suite.end_run)});
    }
    if (!suite.tear_down_remarks.empty()) {
      outcome_.problems.push_back(failure("the tear-down of suite " + suite.name + " failed",
                                          suite.tear_down_remarks,
                                          {Place::Kind::suite_tear_down, suite.name}));
    }
  }

  void judge_global_fixtures() {
    const std::string& set_up = timeline_.global_set_up_remarks();
    const std::string& tear_down = timeline_.global_tear_down_remarks();
    if (timeline_.program_passed() == true) {
      if (timeline_.suites().empty() && !set_up.empty()) outcome_.skipped_everything = set_up;
      return;
    }
    if (!set_up.empty()) {
      outcome_.failed_set_ups.push_back(
          {.problem = failure("the global set-up failed", set_up, {Place::Kind::global_set_up}),
           .tests = skipped_among(0, outcome_.runs.size())});
    }
    if (!tear_down.empty())
      outcome_.problems.push_back(
          failure("the global tear-down failed", tear_down, {Place::Kind::global_tear_down}));
    if (timeline_.program_passed() == false && set_up.empty() && tear_down.empty() &&
        !has_failure_in_a_suite())
      outcome_.problems.push_back(failure("an assertion failed outside any test", timeline_.last_output()));
  }

  // A suite's own word that it failed is not enough: something must be left to show for it.
  bool has_failure_in_a_suite() const {
    const auto has_failed = [&](const SuiteRecord& suite) {
      const auto runs = std::span(outcome_.runs).subspan(suite.first_run, suite.end_run - suite.first_run);
      return suite.passed == false &&
             (!suite.set_up_remarks.empty() || !suite.tear_down_remarks.empty() ||
              suite.has_failed_repetition || std::ranges::any_of(runs, is_red, &TestRun::status));
    };
    return std::ranges::any_of(timeline_.suites(), has_failed) ||
           std::ranges::any_of(timeline_.unselected_runs(),
                               [](const UnselectedRun& unselected) { return is_red(unselected.run.status); });
  }

  std::string last_words() const {
    const std::string output(trim(timeline_.last_output()));
    return reports_.stacks().empty() ? output : fmt::format("{}\n{}", output, reports_.stacks());
  }

  std::optional<ToolFailure> tool_failure() const {
    return reports_.tool_failure() ? reports_.tool_failure()
                                   : parse_reports(timeline_.last_output()).startup_failure;
  }

  ProblemSeen death_outside_tests(const Ending& ending) const {
    return failure(fmt::format("the process {} {}", describe(ending), describe(timeline_.place_of(phase_))),
                   last_words(), timeline_.place_of(phase_));
  }

  // The finding says more than an exit code would.
  bool died_of_finding() const { return died_of_report(timeline_, reports_, facts_.exit); }

  void judge_ending() {
    switch (outcome_.stop) {
      case Stop::in_start_up:
        judge_failed_start();
        break;
      case Stop::in_suite_set_up:
        outcome_.failed_set_ups.push_back({.problem = death_outside_tests(outcome_.ending),
                                           .tests = facts_.tests_in_suite(timeline_.suite_at(phase_))});
        break;
      case Stop::in_test:
        // For an unselected test too, a fatal report is all that needs an excuse.
        if (TestRun& run = *timeline_.run_at(phase_);
            phase_.kind == Phase::Kind::test || !run.message.empty() || !died_of_finding())
          judge_open_test(run);
        break;
      case Stop::between_tests:
      case Stop::after_last_test:
        judge_late_ending();
        break;
      case Stop::retired:
        break;
    }
  }

  void judge_failed_start() {
    if (died_of_finding()) return;
    ProblemSeen problem = death_outside_tests(outcome_.ending);
    if (const auto cause = tool_failure()) {
      problem = no_verdict(*cause);
    } else if (std::holds_alternative<TimedOut>(outcome_.ending)) {
      problem.kind = ProblemSeen::Kind::no_verdict;
      problem.remedy = "If it only starts slowly, raise --startup-timeout.";
    } else if (phase_.kind == Phase::Kind::start_up) {
      problem.kind = ProblemSeen::Kind::no_verdict;
    }
    outcome_.problems.push_back(std::move(problem));
  }

  void judge_open_test(TestRun& run) {
    const auto cause = tool_failure();
    if (cause && !facts_.has_sanitizer) {
      // A plain program has loaded an instrumented library.
      run.message = cause->title;
      outcome_.problems.push_back(no_verdict(*cause));
      return;
    }
    run.status = std::holds_alternative<TimedOut>(outcome_.ending) ? Status::timeout : Status::crashed;
    timeline_.mark_red(phase_);
    run.may_be_skip = false;
    std::string message = fmt::format("the process {} in this test", describe(outcome_.ending));
    if (cause) message += fmt::format(": {}\n{}", cause->title, cause->remedy);
    run.failed_before_dying = !run.message.empty();
    if (run.failed_before_dying) message += "\nbefore that, it had failed:\n" + run.message;
    if (!reports_.stacks().empty()) message += "\n" + reports_.stacks();
    run.message = std::move(message);
  }

  void judge_late_ending() {
    if (const auto& cause = reports_.tool_failure()) {
      outcome_.problems.push_back(no_verdict(*cause));
      return;
    }
    const auto* exited = std::get_if<Exited>(&outcome_.ending);
    if (exited == nullptr || outcome_.stop != Stop::after_last_test) {
      if (!died_of_finding()) outcome_.problems.push_back(death_outside_tests(outcome_.ending));
      return;
    }
    const ExitJudgement judgement = judge_exit_code(exited->code, timeline_, reports_, facts_.exit);
    outcome_.exit_code_is_in_doubt = judgement.is_in_doubt;
    if (const auto code = judgement.unexplained_code)
      outcome_.problems.push_back(death_outside_tests(Exited{*code}));
  }

  Timeline& timeline_;
  ProcessOutcome& outcome_;
  const ReportPinner& reports_;
  const EndFacts& facts_;
  Phase phase_;
};

}  // namespace

void conclude_process(Timeline& timeline, const ReportPinner& reports, const EndFacts& facts) {
  Conclusion(timeline, reports, facts).draw();
}

}  // namespace sanrun
