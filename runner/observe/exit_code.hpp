// Whether what a process did explains how it ended.
//
// A failed test explains what main returns, and nothing after that. So an exit handler that ends the process
// with a code of its own, as GoogleMock's check for leaked mocks does, never hides behind a red test.
#pragma once

#include <optional>

#include "frameworks/adapter.hpp"
#include "observe/report_pinner.hpp"
#include "observe/timeline.hpp"

namespace sanrun {

// The codes with which the program has asked to end, as the probe saw them.
struct ExitCalls {
  std::optional<int> of_main;     // what it returned, or gave to exit() or _exit()
  std::optional<int> of_handler;  // the first after that which is not 0

  void add(int code);
};

struct ExitFacts {
  std::optional<ExitCalls> calls;  // none without the probe
  const EventReader* reader = nullptr;
  int tsan_exit_code = 0;
  bool is_wrapped = false;  // the code is then the wrapper's
};

struct ExitJudgement {
  std::optional<int> unexplained_code;
  bool is_in_doubt = false;  // red tests may be only a part of the cause
};

// For a process that has exited after its last test.
ExitJudgement judge_exit_code(int code, const Timeline& timeline, const ReportPinner& reports,
                              const ExitFacts& facts);

// Whether a report from the process's last phase is why it ended there.
bool died_of_report(const Timeline& timeline, const ReportPinner& reports, const ExitFacts& facts);

}  // namespace sanrun
