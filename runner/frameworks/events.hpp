// What a test framework tells while it runs, in words that fit any framework.
#pragma once

#include <string>
#include <variant>

namespace sanrun {

struct ProgramStarted {};
struct SuiteStarted {
  std::string name;
};
struct TestStarted {
  std::string name;  // in full
};
// A failed assertion, or a skip's reason.
struct Remark {
  std::string location;
  std::string text;
};
struct TestEnded {
  bool passed = false;  // else it failed or skipped itself
  double seconds = 0;
};
struct SuiteEnded {
  bool passed = false;
};
struct ProgramEnded {
  bool passed = false;
};
struct NothingNew {};

using FrameworkEvent = std::variant<NothingNew, ProgramStarted, SuiteStarted, TestStarted, Remark, TestEnded,
                                    SuiteEnded, ProgramEnded>;

}  // namespace sanrun
