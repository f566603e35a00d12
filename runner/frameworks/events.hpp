// What a test framework tells while it runs, in words that fit any framework.
#pragma once

#include <optional>
#include <string>
#include <variant>

namespace sanrun {

struct ProgramStarted {};
struct SuiteStarted {
  std::string name;  // empty for tests that are in no suite
};
struct TestStarted {
  std::string name;               // in full
  bool has_unseen_start = false;  // so the test before it may not be quite over
};
// A failed assertion, or a skip's reason.
struct Remark {
  std::string location;
  std::string text;
  bool is_surely_a_failure = false;
};
struct TestEnded {
  bool passed = false;  // else it failed or skipped itself
  double seconds = 0;
  std::optional<bool> skipped;  // where the framework tells
  bool is_timed = true;
};
// Other tests may have run since the current one was taken to start.
struct StretchShared {};
// The same, and it was not the current one that ran, but this one or none.
struct StretchReassigned {
  std::string name;
};
// Output that the framework had captured.
struct Printed {
  std::string text;
};
struct SuiteEnded {
  bool passed = false;
  bool is_torn_down = true;  // else it only makes way for a suite inside it
};
// The tear-down of a suite that may hold other suites is over.
struct OuterSuiteEnded {
  std::string name;
};
struct ProgramEnded {
  bool passed = false;
};
struct NothingNew {};

using FrameworkEvent =
    std::variant<NothingNew, ProgramStarted, SuiteStarted, TestStarted, Remark, TestEnded, Printed,
                 SuiteEnded, OuterSuiteEnded, ProgramEnded, StretchShared, StretchReassigned>;

// A framework times a test by a clock that the test may have set or replaced.
// 0 for a time that no test takes.
constexpr double plausible_seconds(double seconds) {
  constexpr double hundred_days = 100.0 * 24 * 60 * 60;
  return seconds > 0 && seconds < hundred_days ? seconds : 0;
}

}  // namespace sanrun
