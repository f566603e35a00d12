// Folds the reports of saved logs into one finding a bug, in the order in which they first appear.
#pragma once

#include <cstddef>
#include <vector>

#include "sanitizer/report_parser.hpp"

namespace sanrun {

struct CountedFinding {
  Finding finding;
  std::size_t count = 0;  // error reports or leak blocks
};

// A leak's size is the most that one leak check reported: a forked child and a later check both print
// the same objects again.
std::vector<CountedFinding> tally_findings(const std::vector<ParsedLog>& logs);

}  // namespace sanrun
