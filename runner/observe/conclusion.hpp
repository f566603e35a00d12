// What it means that a process ended where and how it did: the fate of the test that was running, and
// the problems that belong to no test.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "observe/exit_code.hpp"
#include "observe/report_pinner.hpp"
#include "observe/timeline.hpp"

namespace sanrun {

struct EndFacts {
  bool has_sanitizer = false;
  bool retired = false;
  std::function<std::vector<TestIndex>(std::string_view suite)> tests_in_suite;
  ExitFacts exit;
};

void conclude_process(Timeline& timeline, const ReportPinner& reports, const EndFacts& facts);

}  // namespace sanrun
