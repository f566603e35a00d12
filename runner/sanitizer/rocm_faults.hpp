// Reads the lines that ROCm prints when a kernel faults, a queue aborts or a GPU hangs.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <vector>

#include "sanitizer/gpu_reports.hpp"
#include "sanitizer/log_lines.hpp"

namespace sanrun {

// The most telling first: each can be the cause of those after it.
inline constexpr std::array rocm_fault_kinds = {ecc_error_kind, memory_fault_kind, gpu_hang_kind,
                                                queue_abort_kind};

class RocmFaultReader {
 public:
  void take(const LabelledLine& line);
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

}  // namespace sanrun
