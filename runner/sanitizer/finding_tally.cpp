#include "sanitizer/finding_tally.hpp"

#include <map>
#include <set>
#include <string>
#include <utility>

namespace sanrun {
namespace {

class FindingTally {
 public:
  void add_reports(const std::vector<Report>& reports) {
    std::map<std::pair<int, std::string>, std::pair<std::uint64_t, std::uint64_t>> leaked_by_check;
    for (const Report& report : reports) {
      const Finding& finding = report.finding;
      if (finding.tool == Tool::ubsan) ubsan_places_.emplace(finding.file, finding.line);
      auto& [bytes, objects] = leaked_by_check[{report.leak_check, finding.id}];
      bytes += finding.bytes;
      objects += finding.objects;
      Finding& kept = count(finding);
      if (bytes > kept.bytes) std::tie(kept.bytes, kept.objects) = std::pair(bytes, objects);
    }
  }

  void add_stray_summary(const Finding& finding) {
    if (!ubsan_places_.contains({finding.file, finding.line})) count(finding);
  }

  std::vector<CountedFinding> take() { return std::move(findings_); }

 private:
  Finding& count(const Finding& finding) {
    const auto [entry, is_new] = index_.emplace(finding.id, findings_.size());
    if (is_new) findings_.push_back({.finding = finding});
    ++findings_[entry->second].count;
    return findings_[entry->second].finding;
  }

  std::vector<CountedFinding> findings_;
  std::map<std::string, std::size_t> index_;
  std::set<std::pair<std::string, int>> ubsan_places_;
};

}  // namespace

std::vector<CountedFinding> tally_findings(const std::vector<ParsedLog>& logs) {
  FindingTally tally;
  for (const ParsedLog& log : logs) tally.add_reports(log.reports);
  for (const ParsedLog& log : logs) {
    for (const Report& stray : log.stray_summaries) tally.add_stray_summary(stray.finding);
  }
  return tally.take();
}

}  // namespace sanrun
