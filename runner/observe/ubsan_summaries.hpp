// Beside libasan, GCC's UBSan writes its report to stderr and only its SUMMARY to the file, unless the probe
// has redirected it. That line is what makes the printed text believable.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "logs/report_parser.hpp"

namespace sanrun {

// Gathers SUMMARY lines from all files, since a redirected report lies in another file than its SUMMARY.
class UbsanSummaries {
 public:
  struct Summary {
    Finding finding;
    std::string writer;
    std::size_t phase_number = 0;
  };

  // `writer` tells one process's files from another's.
  void add(const ParsedLog& log, std::string_view writer, std::size_t phase_number);
  std::vector<Summary> without_report() const;

 private:
  std::vector<Summary> summaries_;
  std::map<std::string, std::string> headings_;  // of the whole reports, by writer
};

// The reports in some output, which is read at first need.
class PrintedUbsanReports {
 public:
  explicit PrintedUbsanReports(std::function<std::string()> read_output)
      : read_output_(std::move(read_output)) {}

  std::optional<Finding> behind(const Finding& summary);

 private:
  std::function<std::string()> read_output_;
  std::optional<std::vector<Report>> reports_;
};

}  // namespace sanrun
