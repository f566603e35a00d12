#include "verdict/suspect.hpp"

#include <algorithm>
#include <utility>

#include "verdict/ledger.hpp"

namespace sanrun {
namespace {

constexpr std::size_t most_missed_reruns = 3;

bool has_error_report(const TestRun& run) {
  return std::ranges::any_of(run.findings, [](const Finding& finding) { return !is_leak(finding); });
}

}  // namespace

bool fails_itself(const TestRun& run) { return is_red(run.status) || has_error_report(run); }

Suspect::Suspect(const TestRun& run, const Position& position, std::shared_ptr<const History> origin,
                 const Policy& policy)
    : policy_(&policy),
      origin_(std::move(origin)),
      position_(position),
      verdict_{.status = status_of(run)},
      failed_at_(run.failed_at),
      failed_itself_(fails_itself(run)),
      may_be_skip_(run.may_be_skip),
      is_independent_(!position.followed) {
  take_findings(run);
  if (may_be_skip_) return;
  if (only_leaked()) {
    if (position.is_first() && position.is_last) confirm_independent();
  } else if (position.is_first()) {
    // It may have leaked too.
    if (run.leak_check == LeakCheck::done || ends_its_process()) confirm_independent();
  } else if (verdict_.status == Status::timeout && is_independent_ && policy.retries == 0 &&
             policy.confirm != Policy::confirm_all) {
    // Waiting out the limit again could not change the verdict.
    step_ = Step::done;
  }
}

void Suspect::take_findings(const TestRun& run) {
  add_ids(verdict_.findings, ids_of(run.findings));
  has_error_report_ = has_error_report_ || has_error_report(run);
}

void Suspect::add_findings(const TestRun& run) {
  take_findings(run);
  failed_itself_ = failed_itself_ || fails_itself(run);
}

bool Suspect::may_be_cleared() const {
  return !has_error_report_ && (only_leaked() || may_be_skip_ || !is_independent_ || policy_->retries > 0);
}

void Suspect::rerun_gave(const TestRun& run, const Position& position) {
  if (fails_itself(run)) {
    red_again(run, position);
  } else if (!run.findings.empty()) {
    leaked_again(run, position);
  } else if (run.status == Status::not_run || run.leak_check != LeakCheck::done) {
    rerun_missed();
  } else if (only_leaked()) {
    leak_is_gone(run, position);
  } else if (run.status != Status::skipped || !is_independent_ || may_be_skip_) {
    passed_again(run, position);
  } else if (position_.follows_green) {
    blame_order();
  } else {
    give_up();  // a skip is no pass
  }
}

void Suspect::rerun_missed() {
  if (++missed_reruns_ >= most_missed_reruns) give_up();
}

void Suspect::rerun_was_ambiguous() {
  step_ = Step::own_report;
  rerun_missed();
}

void Suspect::red_again(const TestRun& run, const Position& position) {
  if (only_leaked() && position.followed && run.findings.empty()) {
    // Another suspect's leak can fail a test, and says nothing about this one's own.
    ++missed_reruns_;
    step_ = Step::alone;
    return;
  }
  ++red_reruns_;
  take_findings(run);
  failed_itself_ = true;
  may_be_skip_ = false;
  verdict_.confirmed = true;
  if (step_ == Step::replay) {
    blame_order();
  } else if (!position.followed) {
    verdict_.status = status_of(run);
    confirm_independent();
  } else if (is_independent_) {
    confirm_independent();
  } else {
    has_no_common_cause_ = has_no_common_cause_ || position.follows_only_strangers;
    step_ = Step::tell_apart;
  }
}

void Suspect::leaked_again(const TestRun& run, const Position& position) {
  ++red_reruns_;
  take_findings(run);
  if (!has_error_report_) {
    failed_itself_ = false;
    verdict_.status = Status::failed;
  }
  if (run.was_clean_at_its_end && !position.is_last) {
    // A later suspect may have dropped the pointer.
    step_ = Step::alone;
  } else {
    confirm_independent();
  }
}

void Suspect::leak_is_gone(const TestRun& run, const Position& position) {
  green_status_ = run.status;
  if (position.leak_was_taken) {
    ++missed_reruns_;
    step_ = Step::alone;
    return;
  }
  orphaned_leaks_ = verdict_.findings;
  turn_green("memory that it allocated leaked, but not when it ran apart from the tests around it");
}

void Suspect::passed_again(const TestRun& run, const Position& position) {
  green_status_ = run.status;
  if (may_be_skip_ && run.status == Status::skipped && verdict_.findings.empty()) {
    turn_green({});
  } else if (has_error_report_ && !position.is_first()) {
    // Another suspect may have used up the one report that a line gets.
    ++missed_reruns_;
    step_ = Step::alone;
  } else if (!may_be_cleared() || (may_be_skip_ && is_independent_ && policy_->retries == 0)) {
    blame_order();
  } else if (step_ != Step::replay && position_.follows_green) {
    step_ = Step::replay;
  } else {
    excuse();
  }
}

void Suspect::confirm_independent() {
  is_independent_ = true;
  verdict_.confirmed = true;
  step_ = verdict_.findings.empty() && red_reruns_ < policy_->retries ? Step::retry : Step::done;
}

void Suspect::blame_order() {
  verdict_.passes_alone = true;
  verdict_.reason = "it passes alone, and is red after the tests that ran before it";
  step_ = Step::done;
}

void Suspect::turn_green(std::string reason) {
  verdict_ = {.status = green_status_, .reason = std::move(reason)};
  step_ = Step::done;
}

void Suspect::excuse() {
  if (!is_independent_) {
    turn_green("it failed only after a red test in the same process");
  } else {
    turn_green("it failed, and then passed on a retry");
    verdict_.flaky = true;
  }
}

void Suspect::give_up() {
  if (step_ != Step::replay) {
    step_ = Step::done;
  } else if (is_independent_) {
    blame_order();
  } else {
    // Its recheck has cleared it; the replay was only to rule out a second cause.
    excuse();
  }
}

}  // namespace sanrun
