// What one process was seen to do, before anything is decided from it.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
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
  bool may_be_skip = false;             // failed, or skipped itself: nothing told which
  bool was_clean_at_its_end = false;    // so a leak of its memory came about later
  std::optional<TestIndex> dropped_by;  // the later test during which its memory was seen to leak
  double seconds = 0;
  std::string message;
  std::string output;  // only where it is red
  std::vector<Finding> findings;
  std::vector<Finding> dropped;  // leaks of earlier tests' memory, which came about during it
  std::vector<DeathReport> death_reports;
  bool failed_before_dying = false;
  bool may_be_end_of_previous = false;  // nothing showed where the test before it ended
  bool lacked_gpu_memory = false;       // and did not pass
  bool is_blocked = false;              // a set-up kept it from running
  Repetitions repetitions;

  bool is_red() const { return sanrun::is_red(status) || !findings.empty() || !dropped.empty(); }
};

struct OutsideFinding {
  Finding finding;
  Place place;
};

using FindingInSuite = std::pair<std::string, std::string>;  // its id, and the suite where that is known

struct SuiteRun {
  std::string name;
  std::size_t first_run = 0;
  std::size_t end_run = 0;
  bool has_ended = false;             // its tear-down is over
  bool holds_device_objects = false;  // from its set-up or tear-down, at the latest check after that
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

// What ran at the same time as a process.
struct Surroundings {
  bool had_company = false;
  bool had_own_entry = false;
  bool shared_a_device = false;
  bool had_sick_gpu = false;
  bool was_crowded = false;  // it lacked memory on a GPU that it shared

  bool was_let_down_by_gpu() const { return had_sick_gpu || was_crowded; }
};

struct ProcessOutcome {
  ProcessNumber process = 0;
  Ending ending;
  Stop stop = Stop::in_start_up;
  double startup_seconds = 0;
  double test_seconds = 0;

  std::vector<TestRun> runs;  // of the run's tests that started, asked for or not, in that order
  std::vector<SuiteRun> suites;
  std::vector<OutsideFinding> outside_findings;
  std::set<FindingInSuite> unproven_leaks;  // from outside tests: the latest check saw them, and was no proof
  struct Advisory {
    TestIndex test;
    Finding finding;
  };
  std::vector<Advisory> advisories;
  std::vector<ProblemSeen> problems;
  std::vector<std::string> warnings;
  std::vector<SuppressionHit> suppression_hits;

  // A set-up that failed, and the tests that it kept from running.
  struct FailedSetUp {
    ProblemSeen problem;
    std::vector<TestIndex> tests;
  };
  std::vector<FailedSetUp> failed_set_ups;

  // Without the probe, findings that any of the tests may have caused.
  std::vector<Finding> loose_findings;
  std::vector<Finding> loose_child_findings;
  bool has_loose_skip = false;  // a text that marks a skip, which any of the tests may have printed

  std::optional<std::string> skipped_everything;  // what the global set-up said as it did
  // It exited with a code that its red tests may or may not explain.
  bool exit_code_is_in_doubt = false;
  bool has_several_processes = false;  // ran the tests at once, so nothing that they said can be placed
  bool has_strayed = false;            // the framework's own sharding selected other tests than its batch
  bool cannot_check_leaks = false;
  bool lacked_gpu_memory = false;  // where that may be why something did not pass
  bool leak_limit_reached = false;
  bool selection_failed = false;  // the probe could not install a long filter

  Surroundings surroundings;
  // complete_outcome() works these out.
  Reach reach = Reach::cut_off;
  bool is_ambiguous = false;  // only smaller batches can tell which of its tests are clean
  bool hung_in_company = false;
  std::vector<std::string> set_aside;
};

}  // namespace sanrun
