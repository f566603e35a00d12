// Turns what the sanitizers of GCC and LLVM print into findings. The text may be cut anywhere, be mixed
// with the program's own output, or come from a CI log. A report of an unknown kind is still a finding.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "findings/false_alarms.hpp"
#include "findings/identity.hpp"
#include "logs/tool_failure.hpp"
#include "model/finding.hpp"
#include "model/suppression.hpp"

namespace sanrun {

struct LeakedObject {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  bool operator==(const LeakedObject&) const = default;
};

// One error report or one leak block.
struct Report {
  Finding finding;
  int pid = 0;  // 0 where the tool prints none
  bool indirect = false;
  std::vector<LeakedObject> objects;  // listed with report_objects=1
  int leak_check = 0;                 // the same number for the blocks that one leak check printed
  std::vector<std::pair<std::uint64_t, LeakPart>> held;  // once folded: by the address of one of `objects`
  bool operator==(const Report&) const = default;
};

struct ParsedLog {
  std::vector<Report> reports;
  // UBSan SUMMARY lines that follow no report. They are kept apart because GCC's runtime can write the
  // report to stderr and its SUMMARY to log_path, and the pair is one bug.
  std::vector<Report> stray_summaries;
  // LSan's last usage table (they are cumulative) as "leak:<template>", then TSan's matched rules.
  std::vector<SuppressionHit> suppression_hits;
  std::vector<std::uint64_t> held_addresses;  // of the leaked objects that were folded away
  bool leak_limit_reached = false;            // LSan may have dropped leaks beyond its 5,000 stacks
  bool leak_check_ran = false;                // a leak report, a usage table, or the lines of log_threads=1
  std::optional<ToolFailure> leak_check_failure;
  std::optional<ToolFailure> startup_failure;
  bool operator==(const ParsedLog&) const = default;
};

// The result does not depend on how the bytes are cut into pieces. A line and a report's text are bounded.
class ReportParser {
 public:
  ReportParser();
  ReportParser(const ReportParser&) = delete;
  ReportParser& operator=(const ReportParser&) = delete;
  ~ReportParser();

  void feed(std::string_view bytes);
  // Leaves the parser ready for another log.
  ParsedLog finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

ParsedLog parse_reports(std::string_view text);

}  // namespace sanrun
