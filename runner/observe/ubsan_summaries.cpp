#include "observe/ubsan_summaries.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "text/strings.hpp"

namespace sanrun {
namespace {

bool names_place_of(std::string_view text, const Finding& summary) {
  return contains(text, fmt::format("{}:{}:", summary.file, summary.line));
}

}  // namespace

void UbsanSummaries::add(const ParsedLog& log, std::string_view writer, std::size_t phase_number) {
  for (const Report& summary : log.stray_summaries)
    summaries_.push_back({summary.finding, std::string(writer), phase_number});
  for (const Report& report : log.reports) {
    std::string_view text = report.finding.text;
    if (report.finding.tool == Tool::ubsan) headings_[std::string(writer)].append(take_line(text)) += '\n';
  }
}

std::vector<UbsanSummaries::Summary> UbsanSummaries::without_report() const {
  std::vector<Summary> alone;
  std::ranges::copy_if(summaries_, std::back_inserter(alone), [&](const Summary& summary) {
    const auto headings = headings_.find(summary.writer);
    // Without a line, nothing tells one of a process's reports from another.
    return headings == headings_.end() ||
           (summary.finding.line != 0 && !names_place_of(headings->second, summary.finding));
  });
  return alone;
}

std::optional<Finding> PrintedUbsanReports::behind(const Finding& summary) {
  if (!reports_) reports_ = parse_reports(read_output_()).reports;
  const auto report = std::ranges::find_if(*reports_, [&](const Report& candidate) {
    return candidate.finding.tool == Tool::ubsan && names_place_of(candidate.finding.text, summary);
  });
  return report != reports_->end() ? std::optional(report->finding) : std::nullopt;
}

}  // namespace sanrun
