// Read a log line by line for what ROCm and NVIDIA's compute-sanitizer report.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu_faults/gpu_reports.hpp"
#include "model/advice.hpp"
#include "model/finding.hpp"
#include "text/log_lines.hpp"

namespace sanrun {

// The most telling first: each can be the cause of those after it.
inline constexpr std::array rocm_fault_kinds = {ecc_error_kind, memory_fault_kind, gpu_hang_kind,
                                                queue_abort_kind};

// Reads the lines that ROCm prints when a kernel faults, a queue aborts or a GPU hangs.
class RocmFaultReader {
 public:
  void read(const LabelledLine& line);
  // In the order of the log.
  std::vector<Finding> finish();

 private:
  struct OpenFault {
    std::size_t index = 0;
    int lines_since = 0;
  };

  std::vector<Finding> faults_;
  std::map<int, OpenFault> open_;  // by label
};

// Reads the reports of memcheck, racecheck, initcheck and synccheck.
class ComputeSanitizerReader {
 public:
  void read(const LabelledLine& line);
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

  void read_heading(std::string_view heading, Process& process);
  void close(Process& process);

  std::map<int, Process> processes_;  // by label
  std::vector<Finding> findings_;
  std::optional<ToolFailure> failure_;
};

// A log with such a failure and no finding is not a clean one.
std::optional<ToolFailure> compute_sanitizer_failure(std::string_view log);

}  // namespace sanrun
