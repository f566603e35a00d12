// Reads a saved log for all that it holds: the sanitizers' reports, ROCm's faults and compute-sanitizer's
// reports. Nothing else is known of the programs behind it, so every printed text is believed.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "gpu_faults/readers.hpp"
#include "logs/report_parser.hpp"
#include "text/log_lines.hpp"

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
  void read_gpu_line(std::string_view raw);

  ReportParser reports_;
  LineSplitter lines_;
  RocmFaultReader faults_;
  ComputeSanitizerReader compute_;
};

struct CountedFinding {
  Finding finding;
  std::size_t count = 0;  // error reports or leak blocks
};

// One finding a bug, in the order in which they first appear.
// A leak's size is the most that one leak check reported: a forked child and a later check both print
// the same objects again.
std::vector<CountedFinding> tally_findings(const std::vector<ParsedLog>& logs);

}  // namespace sanrun
