// A test program that exists only as a script, and one process of it. The process gives the outcome that the
// observer would, and logs what really happened.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/batch.hpp"
#include "model/outcome.hpp"

namespace sanrun {

enum class Act : std::uint8_t { set, clear, fill, drop, skip, fail, leak, use_after_free, abort, kill, hang };

struct Deed {
  static constexpr std::size_t always = std::numeric_limits<std::size_t>::max();

  Act act = Act::set;
  int flag = 0;                   // to set or clear
  std::optional<int> only_if;     // this flag is set
  std::size_t times = always;     // in all processes
  bool has_common_stack = false;  // so that tests share a finding
};
using Deeds = std::vector<Deed>;

struct Script {
  struct Test {
    Deeds deeds;
    int suite = 0;
  };
  std::vector<Test> tests;
  std::map<int, Deeds> set_ups;  // by suite
  std::map<int, Deeds> tear_downs;
  Deeds at_exit;

  std::string name_of(TestIndex test) const {
    return "S" + std::to_string(tests[test].suite) + ".T" + std::to_string(test);
  }
};

// Something that a sound program would not have done.
struct Misdeed {
  Act act = Act::fail;
  std::optional<TestIndex> test;
  std::string place;                   // outside tests
  std::optional<TestIndex> allocator;  // of a dropped pointer
  std::string finding;
  bool is_by_chance = false;
  std::vector<TestIndex> tests_before;
};

using DeedCounts = std::map<const Deed*, std::size_t>;

class ScriptedProcess {
 public:
  // With no `counts`, what happens only by chance does not.
  ScriptedProcess(const Script& script, Batch batch, bool has_probe, DeedCounts* counts,
                  ProcessNumber number = 0)
      : script_(&script),
        batch_(std::move(batch)),
        has_probe_(has_probe),
        counts_(counts),
        outcome_{.process = number} {}

  bool has_ended() const { return has_ended_; }
  const ProcessOutcome& outcome() const { return outcome_; }
  const std::vector<Misdeed>& misdeeds() const { return misdeeds_; }
  const std::vector<TestIndex>& finished() const { return finished_; }
  bool was_cut_off() const { return outcome_.stop != Stop::after_last_test; }
  bool was_stopped() const { return !has_ended_ || std::holds_alternative<Interrupted>(outcome_.ending); }
  bool has_checked_leaks_at_its_end() const { return has_checked_at_end_; }
  const std::vector<TestIndex>& tests() const { return batch_.tests; }
  void keep_first_tests(std::size_t count) { batch_.tests.resize(count); }
  std::size_t tests_started() const { return next_; }

  // One test with its fixtures, or the exit.
  void advance(bool checks_leaks) {
    if (next_ == batch_.tests.size()) return exit();
    const TestIndex test = batch_.tests[next_++];
    const int suite = script_->tests[test].suite;
    if (suite_ != suite) set_up(suite);
    if (has_ended_) return;
    if (checks_leaks || batch_.leak_checks != LeakChecks::now_and_then) check_leaks();
    run_test(test);
    const bool is_last_of_suite =
        next_ == batch_.tests.size() || script_->tests[batch_.tests[next_]].suite != suite;
    if (!has_ended_ && is_last_of_suite) tear_down();
  }

  ScriptedProcess& run_to_the_end() {
    while (!has_ended_) advance(false);
    return *this;
  }

  void interrupt() {
    outcome_.stop = Stop::between_tests;
    end(Interrupted{});
  }

 private:
  struct Spot {
    std::optional<std::size_t> run;
    std::string words;
    std::string suite;

    Place outside() const { return {.suite = suite, .test = words}; }
  };
  struct Leak {
    Spot owner;
    std::string id;
  };

  std::string suite_name() const { return "S" + std::to_string(suite_.value_or(0)); }
  std::optional<TestIndex> test_at(const Spot& place) const {
    return place.run ? std::optional(outcome_.runs[*place.run].test) : std::nullopt;
  }

  void set_up(int suite) {
    suite_ = suite;
    outcome_.stop = Stop::in_suite_set_up;
    outcome_.suites.push_back({suite_name(), outcome_.runs.size(), outcome_.runs.size()});
    const Spot place{.words = "in the set-up of suite " + suite_name(), .suite = suite_name()};
    is_suite_blocked_ = script_->set_ups.contains(suite) && !perform(script_->set_ups.at(suite), place);
    if (!is_suite_blocked_) return;
    auto& blockage = outcome_.blockages.emplace_back(
        ProcessOutcome::Blockage{.problem = {.place = place.outside(), .title = "trouble " + place.words}});
    std::ranges::copy_if(batch_.tests, std::back_inserter(blockage.tests),
                         [&](TestIndex test) { return script_->tests[test].suite == suite; });
  }

  void run_test(TestIndex test) {
    outcome_.stop = Stop::in_test;
    outcome_.runs.push_back({.test = test, .status = is_suite_blocked_ ? Status::skipped : Status::passed});
    outcome_.suites.back().end_run = outcome_.runs.size();
    if (is_suite_blocked_) return;
    const std::size_t leaks_before = leaks_.size();
    perform(script_->tests[test].deeds, {.run = outcome_.runs.size() - 1});
    if (has_ended_) return;
    finished_.push_back(test);
    if (!has_probe_ || batch_.leak_checks != LeakChecks::around_tests) return;
    for (const Leak& leak : std::span(leaks_).subspan(leaks_before)) {
      if (test_at(leak.owner).value_or(test) != test &&
          outcome_.runs[*leak.owner.run].leak_check == LeakCheck::done)
        outcome_.runs[*leak.owner.run].dropped_by = test;
    }
  }

  void perform_outside_tests(const Deeds& deeds, const Spot& place) {
    const std::size_t findings = outcome_.outside_findings.size();
    if (!perform(deeds, place) &&
        (!has_ended_ || std::ranges::all_of(std::span(outcome_.outside_findings).subspan(findings), is_leak,
                                            &OutsideFinding::finding)))
      outcome_.problems.push_back({.place = place.outside(), .title = "trouble " + place.words});
  }

  void tear_down() {
    outcome_.stop = Stop::between_tests;
    if (const auto deeds = script_->tear_downs.find(*suite_); deeds != script_->tear_downs.end())
      perform_outside_tests(deeds->second,
                            {.words = "in the tear-down of suite " + suite_name(), .suite = suite_name()});
    outcome_.suites.back().has_ended = !has_ended_;
    // No process gets past that with these tests.
    if (has_ended_)
      std::erase_if(finished_, [&](TestIndex test) { return script_->tests[test].suite == suite_; });
    suite_.reset();
  }

  void exit() {
    outcome_.stop = Stop::after_last_test;
    const bool has_red_run = std::ranges::any_of(outcome_.runs, &TestRun::is_red);
    const std::size_t problems = outcome_.problems.size();
    perform_outside_tests(script_->at_exit, {.words = "after the last test"});
    if (has_ended_) return;
    const bool has_failed = has_red_run || !outcome_.problems.empty() || !outcome_.blockages.empty();
    // Without the probe, an exit handler's code hides behind that of a failed test or a leak.
    if (!has_probe_ && (has_red_run || (!leaks_.empty() && std::ranges::all_of(leaks_, [](const Leak& leak) {
                          return leak.owner.run.has_value();
                        }))))
      outcome_.problems.resize(problems);
    has_checked_at_end_ = true;
    prove_leaks(true);
    outcome_.exit_code_is_in_doubt = !has_probe_ && std::ranges::any_of(outcome_.runs, &TestRun::is_red);
    end(Exited{has_failed || (!has_probe_ && !leaks_.empty()) ? 1 : 0});
  }

  bool happens(const Deed& deed) {
    if (deed.only_if && !flags_.contains(*deed.only_if)) return false;
    return deed.times == Deed::always || (counts_ != nullptr && (*counts_)[&deed]++ < deed.times);
  }

  // False if it failed or died.
  bool perform(const Deeds& deeds, const Spot& place) {
    bool has_passed = true;
    for (const Deed& deed : deeds) {
      if (has_ended_ || !happens(deed)) continue;
      const std::string stack = deed.has_common_stack ? "common"
                                : place.run           ? script_->name_of(*test_at(place))
                                                      : place.words;
      Misdeed misdeed{.act = deed.act,
                      .test = test_at(place),
                      .place = place.words,
                      .is_by_chance = deed.times != Deed::always,
                      .tests_before = finished_};
      if (deed.act == Act::set) flags_.insert(deed.flag);
      if (deed.act == Act::clear) flags_.erase(deed.flag);
      if (deed.act == Act::skip && place.run && has_passed)
        outcome_.runs[*place.run].status = Status::skipped;
      if (deed.act == Act::fill && !cache_) cache_ = {place, "leak in " + stack};
      if (deed.act == Act::leak || (deed.act == Act::drop && cache_)) {
        leaks_.push_back(deed.act == Act::leak ? Leak{place, "leak in " + stack}
                                               : *std::exchange(cache_, std::nullopt));
        misdeed.allocator = test_at(leaks_.back().owner);
        misdeed.finding = leaks_.back().id;
        misdeeds_.push_back(misdeed);
      }
      if (deed.act < Act::fail || deed.act == Act::leak) continue;
      has_passed = false;
      if (deed.act == Act::use_after_free) misdeed.finding = "bug in " + stack;
      misdeeds_.push_back(misdeed);
      go_wrong(misdeed, place);
    }
    return has_passed;
  }

  void pin(const Finding& finding, const Spot& place) {
    if (place.run) return outcome_.runs[*place.run].findings.push_back(finding);
    outcome_.outside_findings.push_back({finding, place.outside()});
  }

  void go_wrong(const Misdeed& misdeed, const Spot& place) {
    if (place.run) {
      TestRun& run = outcome_.runs[*place.run];
      run.status = misdeed.act == Act::fail   ? Status::failed
                   : misdeed.act == Act::hang ? Status::timeout
                                              : Status::crashed;
      run.message = "it went wrong";
    }
    if (misdeed.act == Act::fail) return;
    if (!misdeed.finding.empty()) pin({.id = misdeed.finding}, place);
    has_checked_at_end_ = misdeed.act != Act::kill && has_probe_;
    if (has_checked_at_end_) {
      if (place.run) {
        check_leaks(*place.run);
      } else {
        prove_leaks(outcome_.stop == Stop::after_last_test);
      }
    }
    end(misdeed.act == Act::hang ? Ending(TimedOut{1}) : Ending(Signalled{6}));
  }

  void check_leaks() { check_leaks(outcome_.runs.size()); }

  void check_leaks(std::size_t finished_runs) {
    if (!has_probe_) return;
    for (std::size_t run = 0; run < finished_runs; ++run) {
      const bool leaks = std::ranges::any_of(leaks_, [&](const Leak& leak) { return leak.owner.run == run; });
      outcome_.runs[run].leak_check = leaks ? LeakCheck::suspected : LeakCheck::done;
      outcome_.runs[run].was_clean_at_its_end |= !leaks;
    }
    for (const Leak& leak : leaks_) {
      if (!leak.owner.run) outcome_.unproven_leaks.emplace(leak.id, leak.owner.suite);
    }
  }

  void prove_leaks(bool outside_tests_too) {
    outcome_.unproven_leaks.clear();
    for (TestRun& run : outcome_.runs) run.leak_check = LeakCheck::done;
    for (const Leak& leak : leaks_) {
      const Finding finding{.id = leak.id, .tool = Tool::lsan, .objects = 1};
      if (leak.owner.run && !has_probe_ && outcome_.runs.size() > 1) {
        outcome_.loose_findings.push_back(finding);
      } else if (leak.owner.run || outside_tests_too) {
        pin(finding, leak.owner);
      } else {
        outcome_.unproven_leaks.emplace(leak.id, leak.owner.suite);
      }
    }
  }

  void end(Ending ending) {
    has_ended_ = true;
    outcome_.ending = ending;
    if (has_probe_ || outcome_.stop == Stop::after_last_test) return;
    // The framework's result file is missing, and only it tells a skip from a failure.
    for (TestRun& run : std::span(outcome_.runs)
                            .subspan(outcome_.suites.empty() || outcome_.suites.back().has_ended
                                         ? outcome_.runs.size()
                                         : outcome_.suites.back().first_run)) {
      run.may_be_skip = !is_suite_blocked_ && (run.status == Status::skipped || run.status == Status::failed);
      if (run.may_be_skip) run.status = Status::failed;
    }
  }

  const Script* script_;
  Batch batch_;
  bool has_probe_;
  DeedCounts* counts_;
  ProcessOutcome outcome_;
  std::vector<Misdeed> misdeeds_;
  std::vector<TestIndex> finished_;
  std::set<int> flags_;
  std::optional<Leak> cache_;
  std::vector<Leak> leaks_;
  std::optional<int> suite_;
  std::size_t next_ = 0;
  bool is_suite_blocked_ = false;
  bool has_checked_at_end_ = false;
  bool has_ended_ = false;
};

}  // namespace sanrun
