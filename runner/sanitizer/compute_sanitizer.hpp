// Reads the reports of NVIDIA's compute-sanitizer: memcheck, racecheck, initcheck and synccheck.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/finding.hpp"
#include "sanitizer/log_lines.hpp"
#include "sanitizer/tool_failure.hpp"

namespace sanrun {

class ComputeSanitizerReader {
 public:
  void take(const LabelledLine& line);
  // One finding a report, and the tool prints a report for each thread.
  std::vector<Finding> finish();
  // Why the tool checked nothing, or not everything.
  const std::optional<ToolFailure>& failure() const { return failure_; }

 private:
  struct Process {
    std::optional<Finding> report;
    bool has_reported = false;
    bool kernel_was_stopped = false;  // every later call fails, which is no new bug
  };

  void take_heading(std::string_view heading, Process& process);
  void close(Process& process);

  std::map<int, Process> processes_;  // by label
  std::vector<Finding> findings_;
  std::optional<ToolFailure> failure_;
};

// A log with such a failure and no finding is not a clean one.
std::optional<ToolFailure> compute_sanitizer_failure(std::string_view log);

}  // namespace sanrun
