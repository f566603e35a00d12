#include "observe/later_reports.hpp"

#include <utility>

#include "observe/ubsan_summaries.hpp"

namespace sanrun {

LaterReports::LaterReports(std::filesystem::path folder) : folder_(std::move(folder)) {
  for (const std::string& file : folder_.runtimes_files()) {
    std::error_code gone;
    const std::uintmax_t size = std::filesystem::file_size(folder_ / file, gone);
    if (!gone) earlier_bytes_[file] = size;
  }
}

std::vector<Finding> LaterReports::findings() const {
  std::vector<Finding> findings;
  UbsanSummaries summaries;
  for (const std::string& file : folder_.runtimes_files()) {
    ParsedLog log = folder_.parse(file, earlier_bytes_.contains(file) ? earlier_bytes_.at(file) : 0);
    summaries.add(log, writer_of(file), 0);
    for (Report& report : log.reports) findings.push_back(std::move(report.finding));
  }
  for (UbsanSummaries::Summary& summary : summaries.without_report())
    findings.push_back(std::move(summary.finding));
  return findings;
}

}  // namespace sanrun
