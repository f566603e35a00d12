#include "report/console_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "gate/gate.hpp"
#include "report/console_text.hpp"
#include "report/finding_text.hpp"
#include "report/repetitions.hpp"
#include "report/wording.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

class ConsoleSummary {
 public:
  ConsoleSummary(const Results& results, const Reruns& reruns, std::filesystem::path folder, bool colour)
      : results_(&results), reruns_(&reruns), folder_(std::move(folder)), text_(colour) {}

  std::string write() {
    std::size_t number = 0;
    for (const FindingResult& finding : results_->findings) add_finding(finding, ++number);
    add_some(results_->red_without_finding(), "red test", [&](TestIndex test) { add_red_test(test); });
    add_some(results_->problems, "problem", [&](const ProblemResult& problem) { add_problem(problem); });
    add_notes();
    add_last_line();
    return text_.str();
  }

 private:
  static constexpr std::size_t most_shown = 20;
  static constexpr std::size_t most_named = 8;
  static constexpr std::size_t most_with_stacks = 50;
  static constexpr std::size_t longest_message = 2000;
  static constexpr std::string_view indent = "    ";

  template <typename Items, typename Add>
  void add_some(const Items& items, std::string_view noun, Add add) {
    for (std::size_t index = 0; index < std::min(items.size(), most_shown); ++index) add(items[index]);
    if (items.size() <= most_shown) return;
    text_.line(fmt::format("... and {} in results.json",
                           count_of(items.size() - most_shown, fmt::format("more {}", noun))));
  }

  void add_message(std::string_view message, Style style = Style::plain) {
    text_.block(head_and_tail(message, longest_message), indent, style);
  }

  void add_log(ProcessNumber number) {
    const ProcessStarted* const process = results_->process(number);
    if (process != nullptr && !process->log.empty()) {
      text_.labelled("  log:", Style::cyan, (folder_ / process->log).string());
    }
  }

  void add_rerun(const std::string& command) { text_.labelled("  rerun:", Style::cyan, command); }

  // They keep their own ids: no stack tells whether the line is at fault, or each of its callers.
  void add_first_at_same_line(const Finding& finding, std::size_t number) {
    if (finding.line == 0) return;
    const auto [first, is_new] =
        first_at_line_.try_emplace({finding.kind, finding.file, finding.line}, number);
    if (is_new) return;
    text_.line(fmt::format("  at the same line as finding {}, through other callers: one fix may mend both",
                           first->second));
  }

  void add_finding(const FindingResult& found, std::size_t number) {
    text_.blank_line();
    text_.labelled(
        fmt::format("FINDING {}/{}", number, results_->findings.size()),
        found.gates() ? Style::red : Style::yellow,
        fmt::format("{} [{}]{}", describe(found.finding), found.finding.id, excuse_note(found.excuse)));
    for (const std::string& place : describe_places(*results_, found, most_named)) {
      text_.line("  " + place, Style::bold);
    }
    add_first_at_same_line(found.finding, number);
    if (number <= most_with_stacks) text_.block(format_stacks(found.finding, indent), "");
    add_rerun(reruns_->of_finding(found));
  }

  void add_red_test(TestIndex index) {
    const TestResult& test = results_->tests[index];
    const std::string note = qualifier(test.verdict());
    text_.blank_line();
    text_.labelled(upper_case(name_of(test.status())),
                   results_->excuse_of(index) ? Style::yellow : Style::red,
                   test_label(*results_, index) + (note.empty() ? "" : " (" + note + ")") +
                       excuse_note(results_->excuse_of(index)));
    text_.block(reason_of(*results_, test.verdict()), "  ");
    const std::vector<Attempt> attempts = test.attempts();
    if (const Attempt* attempt = telling_attempt(attempts, test.status())) {
      add_message(attempt->status == Status::failed ? attempt->message
                                                    : with_stacks_folded(attempt->message));
      add_message(attempt->report);
      if (is_told_by_output(*results_, test, *attempt)) add_message(attempt->output, Style::faint);
      add_log(attempt->process);
    }
    add_rerun(reruns_->of_test(index));
  }

  void add_problem(const ProblemResult& result) {
    const ProblemSeen& problem = result.problem;
    text_.blank_line();
    text_.labelled("PROBLEM",
                   problem.kind == ProblemSeen::Kind::failure && !result.excuse ? Style::red : Style::yellow,
                   describe_problem(*results_, result) + excuse_note(result.excuse));
    add_message(with_stacks_folded(problem.detail));
    if (!problem.remedy.empty()) text_.labelled_block("  remedy:", Style::cyan, problem.remedy);
    if (problem.process) add_log(*problem.process);
    if (const auto rerun = reruns_->of_problem(problem)) add_rerun(*rerun);
  }

  template <typename Wanted>
  void name_tests(std::string_view label, Wanted wanted) {
    std::vector<TestIndex> tests;
    for (TestIndex index = 0; index < results_->tests.size(); ++index) {
      if (wanted(results_->tests[index])) tests.push_back(index);
    }
    if (!tests.empty()) text_.labelled(label, Style::yellow, describe_tests(*results_, tests, most_named));
  }

  void add_suppression(const SuppressionResult& result) {
    const SuppressionRule& rule = result.rule;
    text_.labelled("suppressed:", Style::faint,
                   fmt::format("{}{} by {} ({})", count_of(result.hits, "hit"),
                               result.bytes > 0 ? ", " + count_of(result.bytes, "byte") + "," : "", rule.rule,
                               rule.file.empty() ? "built in" : fmt::format("{}:{}", rule.file, rule.line)));
  }

  void add_seed() {
    const auto& flags = results_->run.settings.flags;
    if (const auto seed = flags.find("shuffle"); seed != flags.end())
      text_.labelled("shuffled:", Style::cyan,
                     fmt::format("--shuffle={} gives this order again", join(seed->second, "")));
  }

  void add_notes() {
    if (!text_.str().empty()) text_.blank_line();
    add_some(describe_failure_rates(*results_), "failure rate",
             [&](const std::string& rate) { text_.labelled("red in:", Style::red, rate); });
    add_seed();
    name_tests("flaky:", [](const TestResult& test) { return test.verdict().flaky; });
    name_tests("cleared:", [](const TestResult& test) { return test.was_cleared(); });
    const auto cleared = std::ranges::find_if(results_->tests, &TestResult::was_cleared);
    if (cleared != results_->tests.end())
      text_.line(fmt::format("  {}: {}", cleared->name(), reason_of(*results_, cleared->verdict())));
    name_tests("not run:", [](const TestResult& test) { return test.status() == Status::not_run; });
    const auto explained = std::ranges::find_if(results_->tests, [](const TestResult& test) {
      return test.status() == Status::not_run && !test.verdict().reason.empty();
    });
    if (explained != results_->tests.end())
      text_.line(fmt::format("  {}: {}", explained->name(), explained->verdict().reason));
    std::vector<SuppressionResult> used = results_->suppressions;
    std::erase_if(used, [](const SuppressionResult& result) { return result.hits == 0; });
    add_some(used, "used rule", [&](const SuppressionResult& result) { add_suppression(result); });
    add_some(results_->warnings, "warning",
             [&](const std::string& warning) { text_.labelled_block("warning:", Style::yellow, warning); });
    add_some(describe_known_passes(*results_), "known failure",
             [&](const std::string& tests) { text_.labelled("known, but passed:", Style::yellow, tests); });
    for (const std::string& line : describe_baseline(*results_))
      text_.labelled("baseline:", Style::cyan, line);
    if (const auto note = describe_gate(*results_)) text_.labelled("note:", Style::yellow, *note);
    if (const auto early_end = describe_early_end(*results_))
      text_.labelled_block("stopped:", Style::yellow, *early_end);
  }

  void add_last_line() {
    const RunVerdict verdict = gate_of(*results_).gate;
    const Style style = verdict == RunVerdict::failed ? Style::red : Style::yellow;
    text_.labelled(upper_case(name_of(verdict)), verdict == RunVerdict::passed ? Style::green : style,
                   fmt::format("{}: {}; {} in {}; results in {}", describe_shard(*results_),
                               describe_counts(*results_), count_of(results_->processes.size(), "process"),
                               format_duration(results_->seconds), folder_.string()));
  }

  const Results* results_;
  const Reruns* reruns_;
  std::filesystem::path folder_;
  ConsoleText text_;
  std::map<std::tuple<std::string, std::string, int>, std::size_t> first_at_line_;
};

}  // namespace

std::string console_summary(const Results& results, const Reruns& reruns, const std::filesystem::path& folder,
                            bool colour) {
  return ConsoleSummary(results, reruns, folder, colour).write();
}

}  // namespace sanrun
