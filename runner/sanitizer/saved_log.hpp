// Reads a saved log for all that it holds: the sanitizers' reports, ROCm's faults and compute-sanitizer's
// reports. Nothing else is known of the programs behind it, so every printed text is believed.
#pragma once

#include <string_view>
#include <vector>

#include "sanitizer/compute_sanitizer.hpp"
#include "sanitizer/log_lines.hpp"
#include "sanitizer/report_parser.hpp"
#include "sanitizer/rocm_faults.hpp"

namespace sanrun {

struct SavedLog {
  ParsedLog parsed;
  std::vector<ToolFailure> failures;  // why it may hold fewer findings than the program has bugs
};

class SavedLogParser {
 public:
  void feed(std::string_view bytes);
  SavedLog finish();

 private:
  void take_gpu_line(std::string_view raw);

  ReportParser reports_;
  LineSplitter lines_;
  RocmFaultReader faults_;
  ComputeSanitizerReader compute_;
};

}  // namespace sanrun
