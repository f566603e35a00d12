#include "observe/timeline.hpp"

#include <algorithm>
#include <utility>

#include "model/overloaded.hpp"

namespace sanrun {
namespace {

using PhaseKind = Phase::Kind;

constexpr std::size_t longest_remarks = std::size_t{16} << 10U;
constexpr std::size_t longest_output = std::size_t{64} << 10U;

void append_remark(std::string& remarks, const Remark& remark) {
  if (remarks.size() >= longest_remarks) return;
  if (!remarks.empty()) remarks += '\n';
  if (!remark.location.empty()) remarks += remark.location + ": ";
  remarks += remark.text.substr(0, longest_remarks);
  if (remarks.size() >= longest_remarks) remarks += "\n[the rest is in the log]";
}

}  // namespace

Timeline::Timeline(ProcessNumber process, Lookup lookup, OutputLog& log)
    : lookup_(std::move(lookup)), log_(&log), outcome_{.process = process} {}

void Timeline::begin_as_test(TestIndex test) {
  outcome_.runs.push_back({.test = test});
  spans_.emplace_back();
  phases_.front() = {PhaseKind::test, 0};
}

void Timeline::open_phase(double now) {
  if (frozen_at_) {
    phases_.push_back({PhaseKind::unplaced});
    return;
  }
  end_stretch();
  phases_.push_back(phases_.back());
  phase_began_ = now;
}

void Timeline::take(const FrameworkEvent& event, double now) {
  if (frozen_at_ || outcome_.has_several_processes) return;
  const Phase current = phases_.back();
  phases_.back() = std::visit(Overloaded{
                                  [&](const NothingNew&) { return current; },
                                  [&](const Printed&) { return current; },
                                  [&](const ProgramStarted&) { return Phase{PhaseKind::global_set_up}; },
                                  [&](const SuiteStarted& suite) { return start_suite(suite, now); },
                                  [&](const TestStarted& test) { return start_test(test, now); },
                                  [&](const StretchShared&) {
                                    share_stretch();
                                    return current;
                                  },
                                  [&](const StretchReassigned& to) { return reassign_stretch(to.name); },
                                  [&](const Remark& remark) {
                                    add_remark(remark);
                                    return current;
                                  },
                                  [&](const TestEnded& end) { return end_test(end, now); },
                                  [&](const SuiteEnded& end) { return end_suite(end); },
                                  [&](const OuterSuiteEnded& end) {
                                    end_outer_suite(end);
                                    return current;
                                  },
                                  [&](const ProgramEnded& end) { return end_program(end); },
                              },
                              event);
}

void Timeline::end_stretch() {
  last_span_ = log_->end_stretch();
  if (last_phase().kind == PhaseKind::test && !follows_red_repetition(last_phase()))
    spans_[last_phase().index] = last_span_;
  if (last_phase().kind == PhaseKind::other_test) unselected_runs_[last_phase().index].span = last_span_;
}

Phase Timeline::in_current_suite(PhaseKind kind) const {
  if (suites_.empty()) return {PhaseKind::outside_suites};
  return {kind, static_cast<std::uint32_t>(suites_.size() - 1)};
}

Phase Timeline::start_suite(const SuiteStarted& suite, double now) {
  if (suites_.empty()) outcome_.startup_seconds = now;
  suites_.push_back({.name = suite.name, .first_run = outcome_.runs.size(), .end_run = outcome_.runs.size()});
  return in_current_suite(PhaseKind::suite_set_up);
}

std::vector<TestRun>::iterator Timeline::earlier_run_of(TestIndex test) {
  std::vector<TestRun>& runs = outcome_.runs;
  if (test > highest_test_) return runs.end();
  for (std::size_t position = run_positions_.size(); position < runs.size(); ++position)
    run_positions_[runs[position].test] = position;
  const auto found = run_positions_.find(test);
  return found == run_positions_.end() ? runs.end()
                                       : runs.begin() + static_cast<std::ptrdiff_t>(found->second);
}

void Timeline::mark_red(Phase phase) {
  if (phase.repetition == 0) return;
  std::vector<std::uint64_t>& red = outcome_.runs[phase.index].repetitions.red;
  const auto place = std::ranges::lower_bound(red, phase.repetition);
  if (place == red.end() || *place != phase.repetition) red.insert(place, phase.repetition);
}

// The first red one gives the test's message and output.
bool Timeline::follows_red_repetition(Phase phase) const {
  if (phase.repetition == 0) return false;
  const TestRun& run = outcome_.runs[phase.index];
  return is_red(run.status) && !run.repetitions.red.empty() && run.repetitions.red.front() < phase.repetition;
}

Phase Timeline::start_test(const TestStarted& test, double now) {
  last_start_ = {.phase_number = current_phase_number(), .seconds = now};
  next_end_is_skip_.reset();
  const auto [index, was_asked_for] = lookup_(test.name);
  ran_other_tests_ = ran_other_tests_ || !was_asked_for;
  if (!index) {
    unselected_runs_.push_back({.name = test.name});
    if (!suites_.empty()) unselected_runs_.back().suite = suites_.size() - 1;
    return {PhaseKind::other_test, static_cast<std::uint32_t>(unselected_runs_.size() - 1)};
  }

  // A repeat adds to the first run.
  auto& runs = outcome_.runs;
  auto run = earlier_run_of(*index);
  highest_test_ = std::max(highest_test_, *index);
  if (run == runs.end()) {
    run = runs.insert(runs.end(), TestRun{.test = *index});
    spans_.emplace_back();
    if (!suites_.empty()) suites_.back().end_run = runs.size();
    if (was_asked_for && first_tests_asked_for_.size() < 2) first_tests_asked_for_.push_back(*index);
    run->may_be_end_of_previous = test.has_unseen_start && runs.size() > 1;
  } else {
    last_start_.earlier_findings = run->findings.size();
    if (counts_repetitions_) ++run->repetitions.count;
    if (counts_repetitions_ && !is_red(run->status)) run->message.clear();  // a skip's
  }
  run->leak_check = LeakCheck::pending;
  run->was_clean_at_its_end = false;
  return {PhaseKind::test, static_cast<std::uint32_t>(run - runs.begin()),
          static_cast<std::uint32_t>(counts_repetitions_ ? run->repetitions.count : 0)};
}

void Timeline::share_stretch() {
  if (phases_.back().kind == PhaseKind::test) {
    std::vector<Finding>& findings = outcome_.runs[phases_.back().index].findings;
    const auto first =
        findings.begin() + static_cast<std::ptrdiff_t>(last_start_.earlier_findings.value_or(0));
    outcome_.loose_findings.insert(outcome_.loose_findings.end(), first, findings.end());
    findings.erase(first, findings.end());
  }
  for (std::size_t number = last_start_.phase_number; number < current_phase_number(); ++number)
    phases_[number] = {PhaseKind::shared};
}

Phase Timeline::reassign_stretch(const std::string& name) {
  share_stretch();
  if (phases_.back().kind == PhaseKind::test && !last_start_.earlier_findings &&
      !outcome_.runs.back().is_red()) {
    run_positions_.erase(outcome_.runs.back().test);
    outcome_.runs.pop_back();
    spans_.pop_back();
    suites_.back().end_run = outcome_.runs.size();
  }
  if (name.empty()) return in_current_suite(PhaseKind::after_test);
  const Phase phase = start_test({name}, last_start_.seconds);
  (phase.kind == PhaseKind::test ? spans_[phase.index] : unselected_runs_[phase.index].span) = last_span_;
  return phase;
}

void Timeline::add_remark(const Remark& remark) {
  const Phase current = phases_.back();
  switch (current.kind) {
    case PhaseKind::test:
    case PhaseKind::other_test:
      if (TestRun& run = *run_at(current); !remark.text.empty() && !follows_red_repetition(current)) {
        append_remark(run.message, remark);
      }
      break;
    case PhaseKind::shared:
    case PhaseKind::unplaced:
      break;
    case PhaseKind::suite_set_up:
      suites_[current.index].set_up_has_failed |= remark.is_surely_a_failure;
      append_remark(suites_[current.index].set_up_remarks, remark);
      break;
    case PhaseKind::after_test:
      append_remark(
          suite_at(current).empty() ? global_tear_down_remarks_ : suites_[current.index].tear_down_remarks,
          remark);
      break;
    case PhaseKind::start_up:
    case PhaseKind::global_set_up:
      append_remark(global_set_up_remarks_, remark);
      break;
    case PhaseKind::outside_suites:
    case PhaseKind::after_end:
      append_remark(global_tear_down_remarks_, remark);
      break;
  }
}

Phase Timeline::end_test(const TestEnded& end, double now) {
  const Phase current = phases_.back();
  end_assumed_start_up(now);
  outcome_.test_seconds = now - outcome_.startup_seconds;
  if (current.is_any_test()) {
    TestRun& run = *run_at(current);
    run.seconds += end.is_timed ? end.seconds : now - std::max(last_start_.seconds, outcome_.startup_seconds);
    if (end.skipped) next_end_is_skip_ = end.skipped;
    const bool skipped = !end.passed && next_end_is_skip_.value_or(false);
    if (!end.passed && !skipped) {
      run.may_be_skip = !next_end_is_skip_.has_value();
      run.status = Status::failed;
      mark_red(current);
      if (current.repetition > 1 && !suites_.empty()) suites_.back().has_failed_repetition = true;
    } else if (!is_red(run.status) && (current.repetition <= 1 || run.status != Status::passed)) {
      run.status = skipped ? Status::skipped : Status::passed;
    }
    if (follows_red_repetition(current)) return in_current_suite(PhaseKind::after_test);
    if (run.is_red()) run.output = output_of_test_at(current);
    if (run.is_red() && !run.may_be_skip && current.kind == PhaseKind::test) ++red_runs_;
  }
  return in_current_suite(PhaseKind::after_test);
}

Phase Timeline::end_suite(const SuiteEnded& end) {
  if (!suites_.empty()) {
    suites_.back().passed = end.passed;
    suites_.back().is_torn_down = end.is_torn_down;
  }
  return {PhaseKind::outside_suites};
}

// It has a record for each stretch of its own tests between the suites inside it.
void Timeline::end_outer_suite(const OuterSuiteEnded& end) {
  for (auto suite = suites_.rbegin(); suite != suites_.rend() && suite->name.starts_with(end.name); ++suite) {
    if (suite->name == end.name) suite->is_torn_down = true;
  }
}

Phase Timeline::end_program(const ProgramEnded& end) {
  program_passed_ = end.passed;
  for (SuiteRecord& suite : suites_) suite.is_torn_down = true;
  return {PhaseKind::after_end};
}

void Timeline::give_up_placing() {
  if (std::exchange(outcome_.has_several_processes, true)) return;
  std::ranges::fill(phases_, Phase{PhaseKind::unplaced});
  std::vector<OutsideFinding>& outside = outcome_.outside_findings;
  for (TestRun& run : std::exchange(outcome_.runs, {})) {
    for (Finding& finding : run.findings) outside.push_back({std::move(finding)});
  }
  for (ProcessOutcome::Advisory& advisory : std::exchange(outcome_.advisories, {}))
    outside.push_back({std::move(advisory.finding)});
  for (OutsideFinding& found : outside) found.place = {Place::Kind::one_of_several_processes};
  unselected_runs_.clear();
  suites_.clear();
  program_passed_.reset();
  red_runs_ = 0;
  ran_other_tests_ = false;
}

void Timeline::end_assumed_start_up(double now) {
  outcome_.startup_seconds =
      std::max(outcome_.startup_seconds, std::min(now, std::exchange(assumed_start_up_, 0)));
}

void Timeline::close(double now) {
  end_assumed_start_up(now);
  end_stretch();
  if (last_phase().kind != PhaseKind::test) return;
  spans_[last_phase().index] = last_span_;
  outcome_.runs[last_phase().index].seconds += now - phase_began_;
}

Phase Timeline::phase(std::size_t number) const {
  return number < phases_.size() ? phases_[number] : Phase{PhaseKind::unplaced};
}

std::string Timeline::suite_at(Phase phase) const {
  return phase.is_fixture_of_suite() ? suites_[phase.index].name : "";
}

TestRun* Timeline::run_at(Phase phase) {
  if (phase.kind == PhaseKind::other_test) return &unselected_runs_[phase.index].run;
  return phase.kind == PhaseKind::test ? &outcome_.runs[phase.index] : nullptr;
}

Place Timeline::place_of(Phase phase) const {
  switch (phase.kind) {
    case PhaseKind::start_up:
      return {Place::Kind::start_up};
    case PhaseKind::global_set_up:
      return {Place::Kind::global_set_up};
    case PhaseKind::suite_set_up:
      return {Place::Kind::suite_set_up, suite_at(phase)};
    case PhaseKind::other_test:
      return {.kind = Place::Kind::unselected_test, .test = unselected_runs_[phase.index].name};
    case PhaseKind::after_test:
      return {Place::Kind::suite_tear_down, suite_at(phase)};
    case PhaseKind::outside_suites:
      return {Place::Kind::global_tear_down};
    case PhaseKind::after_end:
      return {Place::Kind::after_last_test};
    case PhaseKind::unplaced:
      return {outcome_.has_several_processes ? Place::Kind::one_of_several_processes
                                             : Place::Kind::being_ended};
    case PhaseKind::test:
    case PhaseKind::shared:
      break;
  }
  return {};
}

std::size_t Timeline::finished_runs() const {
  const bool last_is_open =
      last_phase().kind == PhaseKind::test && last_phase().index + 1 == outcome_.runs.size();
  return outcome_.runs.size() - (last_is_open ? 1 : 0);
}

void Timeline::load_output(std::size_t run) {
  outcome_.runs[run].output = log_->read(spans_[run], longest_output);
}

std::string Timeline::output_of_test_at(Phase phase) const {
  if (!phase.is_any_test()) return {};
  return log_->read(phase.kind == PhaseKind::test ? spans_[phase.index] : unselected_runs_[phase.index].span,
                    longest_output);
}

std::string Timeline::last_output() const { return log_->read(last_span_, longest_output); }

}  // namespace sanrun
