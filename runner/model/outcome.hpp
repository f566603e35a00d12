// What one process was seen to do, before anything is decided from it.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "model/events.hpp"

namespace sanrun {

struct Exited {
  int code = 0;
};
struct Signalled {
  int signal = 0;
};
struct TimedOut {
  double limit_seconds = 0;
};
struct Interrupted {};
using Ending = std::variant<Exited, Signalled, TimedOut, Interrupted>;

// Words that follow "the process": "exited with code 1".
std::string describe(const Ending& ending);

inline bool is_clean_exit(const Ending& ending) {
  const auto* exited = std::get_if<Exited>(&ending);
  return exited != nullptr && exited->code == 0;
}

enum class LeakCheck : std::uint8_t {
  pending,
  done,                  // its leaks, if any, are among the findings
  suspected,             // a check before the end saw a leak, which only the last check can prove
  holds_device_objects,  // at a check before the end; they may yet be released
};

struct DeathReport {
  Finding finding;
  bool was_asked_for = false;  // the test's pattern names it
};

struct TestRun {
  TestIndex test = 0;
  Status status = Status::not_run;  // by the framework and the process's fate; findings come on top
  LeakCheck leak_check = LeakCheck::pending;
  bool may_be_skip = false;           // failed, or skipped itself: nothing told which
  bool was_clean_at_its_end = false;  // so a leak of its memory came about later
  double seconds = 0;
  std::string message;
  std::string failed_at;  // the file and line of its first message
  std::string output;     // only where it is red
  std::vector<Finding> findings;
  std::vector<DeathReport> death_reports;

  bool is_red() const { return sanrun::is_red(status) || !findings.empty(); }
};

struct OutsideFinding {
  Finding finding;
  std::string suite;
  std::string place;
};

// How far a process got.
enum class Stop : std::uint8_t {
  in_start_up,
  in_suite_set_up,
  in_test,
  between_tests,
  retired,
  after_last_test
};

// Set-ups and tear-downs come only with tests, and a process that ends early skips the tear-downs.
struct FixturesSeen {
  bool has_reached_the_end = false;    // the global tear-down
  std::set<std::string> ended_suites;  // with no leak left unproven
  // Where it has not reached the end, tests that would bring back what it missed.
  std::string open_suite;
  std::optional<TestIndex> test_of_open_suite;
  std::optional<TestIndex> test_of_program;
  std::vector<TestIndex> tests_beside_unproven_leaks;
};

struct ProcessOutcome {
  ProcessNumber process = 0;
  Ending ending;
  Stop stop = Stop::in_start_up;
  double startup_seconds = 0;
  double test_seconds = 0;

  std::vector<TestRun> runs;  // of the batch's tests that started, in that order
  std::vector<OutsideFinding> outside_findings;
  struct Advisory {
    TestIndex test;
    Finding finding;
  };
  std::vector<Advisory> advisories;
  std::vector<ProblemSeen> problems;
  std::vector<std::string> warnings;
  std::vector<SuppressionHit> suppression_hits;

  FixturesSeen fixtures;

  // A set-up that failed, and the tests that it kept from running.
  struct Blockage {
    ProblemSeen problem;
    std::vector<TestIndex> tests;
    bool follows_red_test = false;
  };
  std::vector<Blockage> blockages;

  // Without the probe, findings that any of the tests may have caused.
  std::vector<Finding> loose_findings;
  std::vector<Finding> loose_child_findings;
  bool has_loose_skip = false;  // a text that marks a skip, which any of the tests may have printed

  std::optional<std::string> skipped_everything;  // what the global set-up said as it did
  bool cannot_check_leaks = false;
  bool leak_limit_reached = false;
  bool selection_failed = false;  // the probe could not install a long filter
};

}  // namespace sanrun
