#include "audit/accounts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "audit/process_orders.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

using Cause = Clearing::Cause;

enum class Gap : std::uint8_t { trouble, cause, verdict, ending };

class Accounts {
 public:
  explicit Accounts(const Results& run) : run_(&run), orders_(run) {}

  void check_test(TestIndex index) {
    const TestResult& test = run_->tests[index];
    if (test.passed_at_once()) return;
    const Verdict& verdict = test.verdict();
    const std::vector<Attempt> attempts = test.attempts();
    for (const Attempt& attempt : attempts) {
      if (is_red(attempt.status)) troubled_.insert(attempt.process);
      if (!is_green(verdict.status) || is_accounted_for(attempt, verdict)) continue;
      add(test.binary(), Gap::trouble,
          fmt::format("{} was red in process {}, and nothing accounts for that", run_->id_of(test),
                      attempt.process));
    }
    for (const Clearing& clearing : verdict.cleared) {
      if (holds(clearing, index, attempts)) continue;
      add(test.binary(), Gap::cause,
          fmt::format("{} was cleared of its trouble in process {}, but no run shows the cause",
                      run_->id_of(test), clearing.process));
    }
    if (!is_borne_out(test, attempts))
      add(test.binary(), Gap::verdict,
          fmt::format("{} is {}, which no attempt shows", run_->id_of(test), name_of(verdict.status)));
    for (const Finding& report : test.death_reports()) death_reports_.insert(report.id);
  }

  // After the tests.
  void check_processes() {
    for (const FindingResult& found : run_->findings) {
      if (found.finding.is_advisory) continue;
      for (const FindingSighted& sighting : found.sightings) troubled_.insert(sighting.process);
    }
    for (const auto& [number, end] : run_->process_ends) {
      const ProcessStarted& process = run_->processes.at(number);
      if (process.tests.empty()) continue;  // a listing
      const auto is_lost = [&](const std::string& id) {
        return run_->finding(id) == nullptr && !death_reports_.contains(id);
      };
      if (run_->end && std::ranges::any_of(end.loose_findings, is_lost))
        add(process.binary, Gap::trouble,
            fmt::format("process {} gave a report that no finding holds", number));
      const bool is_explained = troubled_.contains(number) ||
                                run_->processes_with_problems.contains(number) ||
                                !end.loose_findings.empty() || end.had_sick_gpu || end.was_crowded;
      if (end.ending == ProcessEnded::Ending::troubled && !is_explained)
        add(process.binary, Gap::ending,
            fmt::format("process {} {}, and nothing accounts for that", number, end.how));
    }
  }

  std::vector<ProblemSeen> problems() const {
    std::vector<ProblemSeen> problems;
    for (const auto& [key, sentences] : gaps_) {
      constexpr std::size_t most_listed = 20;
      const auto listed = std::span(sentences).first(std::min(sentences.size(), most_listed));
      problems.push_back(
          {.kind = ProblemSeen::Kind::no_verdict,
           .binary = key.first,
           .title = sentences.size() > 1
                        ? fmt::format("{} (and {} more like it)", sentences.front(), sentences.size() - 1)
                        : sentences.front(),
           .detail = join({listed.begin() + 1, listed.end()}, "\n"),
           .remedy =
               "This is a fault in sanrun, or the journal was changed. --isolate test needs no such proof."});
    }
    return problems;
  }

 private:
  void add(BinaryIndex binary, Gap gap, std::string sentence) {
    gaps_[{binary, gap}].push_back(std::move(sentence));
  }

  bool has_error_report(const Attempt& attempt) const {
    return std::ranges::any_of(attempt.findings, [&](const std::string& id) {
      const FindingResult* const found = run_->finding(id);
      return found == nullptr || !is_leak(found->finding);
    });
  }

  // For another reason than a leak.
  bool fails(const Attempt& attempt) const { return fails_by_itself(attempt) || has_error_report(attempt); }

  bool is_accounted_for(const Attempt& attempt, const Verdict& verdict) const {
    if (!is_red(attempt.status)) return true;
    if (attempt.may_be_skip && attempt.findings.empty() && verdict.status == Status::skipped) return true;
    return std::ranges::any_of(verdict.cleared, [&](const Clearing& clearing) {
      return clearing.process == attempt.process && (!clearing.is_of_a_leak() || !fails(attempt));
    });
  }

  bool is_borne_out(const TestResult& test, const std::vector<Attempt>& attempts) const {
    const Verdict& verdict = test.verdict();
    if (verdict.status == Status::not_run) return true;
    if (verdict.status == Status::skipped &&
        (test.is_disabled() || run_->binaries[test.binary()].entry.disabled_tests.contains(test.name())))
      return true;
    std::set<std::string_view> seen;
    for (const Attempt& attempt : attempts) seen.insert(attempt.findings.begin(), attempt.findings.end());
    return std::ranges::count(attempts, verdict.status, &Attempt::status) > 0 &&
           std::ranges::all_of(verdict.findings, [&](const std::string& id) { return seen.contains(id); });
  }

  bool is_red_test(std::optional<TestIndex> test) const {
    return test && is_red(run_->tests[*test].status());
  }

  // A report that comes as one test makes way for the next is first given to the later one.
  bool are_reports_of(std::optional<TestIndex> test, const Attempt& attempt) const {
    return test && std::ranges::all_of(attempt.findings, [&](const std::string& id) {
             return std::ranges::count(run_->tests[*test].verdict().findings, id) > 0;
           });
  }

  // Whether `other`, which ran behind the same green tests, shows what `clearing` says of `troubled`.
  bool shows(const Clearing& clearing, TestIndex test, const Attempt& troubled, const Attempt& other) {
    const ProcessEnded& end = run_->process_ends.at(troubled.process);
    if (clearing.is_of_a_leak()) {
      return !troubled.findings.empty() &&
             std::ranges::find_first_of(other.findings, troubled.findings) == other.findings.end() &&
             (!clearing.test || is_red_test(clearing.test));
    }
    const bool was_blocked = troubled.status == Status::not_run;
    if (!was_blocked && fails(other)) return false;
    if (clearing.cause == Cause::shared_gpu) return end.hung_in_company;
    if (has_error_report(troubled) && !are_reports_of(clearing.test, troubled)) return false;
    if (clearing.cause == Cause::sick_gpu) return end.had_sick_gpu;
    if (clearing.cause == Cause::crowded_gpu) return end.was_crowded;
    if (clearing.cause == Cause::retry)
      return run_->run.retries > 0 && !was_blocked && troubled.findings.empty() &&
             other.status != Status::skipped;
    return is_red_test(clearing.test) && orders_.ran_before(troubled.process, *clearing.test, test) &&
           !orders_.ran_before(other.process, *clearing.test, test);
  }

  bool holds(const Clearing& clearing, TestIndex test, const std::vector<Attempt>& attempts) {
    const auto troubled = std::ranges::find(attempts, clearing.process, &Attempt::process);
    return troubled != attempts.end() && std::ranges::any_of(attempts, [&](const Attempt& other) {
             return other.process != clearing.process && other.status != Status::not_run &&
                    orders_.follows_same_green_tests(test, clearing.process, other.process) &&
                    shows(clearing, test, *troubled, other);
           });
  }

  const Results* run_;
  ProcessOrders orders_;
  std::set<ProcessNumber> troubled_;
  std::set<std::string> death_reports_;
  std::map<std::pair<BinaryIndex, Gap>, std::vector<std::string>> gaps_;
};

}  // namespace

std::vector<ProblemSeen> gaps_in_accounts(const Results& run) {
  if (!run.run.holds_whole_processes) return {};
  Accounts accounts(run);
  for (TestIndex test = 0; test < run.tests.size(); ++test) accounts.check_test(test);
  accounts.check_processes();
  return accounts.problems();
}

}  // namespace sanrun
