#include "journal/test_result.hpp"

#include <algorithm>
#include <cmath>

namespace sanrun {

bool fails_by_itself(const Attempt& attempt) {
  if (!is_red(attempt.status)) return false;
  if (attempt.status == Status::timeout || attempt.findings.empty()) return true;
  return attempt.status == Status::failed ? !attempt.message.empty() : attempt.failed_before_dying;
}

bool is_plain_pass(const Attempt& attempt) {
  return attempt.process != 0 &&
         attempt == Attempt{.process = attempt.process, .status = Status::passed, .seconds = attempt.seconds};
}

bool is_plain_pass(const Verdict& verdict) { return verdict == Verdict{.status = Status::passed}; }

void TestResult::add(const Attempt& attempt) {
  // The journal keeps microseconds, and a live run must report what its journal will.
  const double seconds = std::round(attempt.seconds * 1e6) / 1e6;
  if (history_ || !is_plain_pass(attempt) || (process_ != 0 && process_ != attempt.process)) {
    std::vector<Attempt>& all = history().attempts;
    const auto earlier = std::ranges::find(all, attempt.process, &Attempt::process);
    Attempt& kept = earlier == all.end() ? all.emplace_back() : *earlier;
    kept = attempt;
    kept.seconds = seconds;
  }
  process_ = attempt.process;
  seconds_ = seconds;
}

void TestResult::add_death_report(const Finding& finding) {
  std::vector<Finding>& reports = history().death_reports;
  if (std::ranges::find(reports, finding.id, &Finding::id) == reports.end()) reports.push_back(finding);
}

void TestResult::decide(const Verdict& verdict) {
  if (history_ || !is_plain_pass(verdict)) history().verdict = verdict;
  decided_ = true;
}

void TestResult::settle() {
  if (decided_ || !history_) return;
  Verdict& verdict = history_->verdict;
  for (const Attempt& attempt : history_->attempts) {
    if (!is_red(attempt.status)) continue;
    verdict.status = attempt.status;
    for (const std::string& id : attempt.findings) {
      if (std::ranges::count(verdict.findings, id) == 0) verdict.findings.push_back(id);
    }
  }
}

void TestResult::add_attempts_of(const TestResult& other, ProcessNumber process_offset,
                                 const std::vector<TestIndex>& indexes) {
  for (Attempt attempt : other.attempts()) {
    attempt.process += process_offset;
    if (attempt.followed) attempt.followed = indexes.at(*attempt.followed);
    add(attempt);
  }
  for (const Finding& report : other.death_reports()) add_death_report(report);
}

void TestResult::withdraw_green_verdict() {
  if (!is_green(status())) return;
  history().verdict = {};
  decided_ = false;
}

void TestResult::infer_clearings() {
  const auto lacks_failure = [](const Attempt& attempt) {
    return attempt.status != Status::not_run && !fails_by_itself(attempt);
  };
  if (!is_red(status()) || std::ranges::none_of(history_->attempts, lacks_failure)) return;
  for (const Attempt& attempt : history_->attempts) {
    if (fails_by_itself(attempt) && attempt.followed)
      history_->verdict.cleared.push_back({.process = attempt.process, .test = attempt.followed});
  }
}

bool TestResult::fails_apart_from_findings() const {
  return std::ranges::any_of(attempts(), [&](const Attempt& attempt) {
    return fails_by_itself(attempt) && std::ranges::none_of(verdict().cleared, [&](const Clearing& clearing) {
             return clearing.process == attempt.process && !clearing.is_of_a_leak();
           });
  });
}

bool TestResult::was_cleared() const {
  if (!history_ || !is_green(status()) || verdict().flaky) return false;
  return !verdict().cleared.empty() || std::ranges::any_of(history_->attempts, [](const Attempt& attempt) {
    return is_red(attempt.status) && !attempt.may_be_skip;
  });
}

const Verdict& TestResult::verdict() const {
  static const Verdict passed{.status = Status::passed};
  static const Verdict none{.status = Status::not_run};
  if (history_) return history_->verdict;
  return decided_ ? passed : none;
}

std::vector<Attempt> TestResult::attempts() const {
  if (history_) return history_->attempts;
  if (process_ == 0) return {};
  return {Attempt{.process = process_, .status = Status::passed, .seconds = seconds_}};
}

std::vector<Finding> TestResult::death_reports() const {
  return history_ ? history_->death_reports : std::vector<Finding>{};
}

TestResult::History& TestResult::history() {
  if (!history_) history_ = std::make_unique<History>(History{.verdict = verdict(), .attempts = attempts()});
  return *history_;
}

}  // namespace sanrun
