#include "logs/saved_log.hpp"

#include <map>
#include <set>
#include <utility>

#include "logs/leak_folding.hpp"

namespace sanrun {

void SavedLogParser::feed(std::string_view bytes) {
  reports_.feed(bytes);
  while (const auto line = lines_.next(bytes)) read_gpu_line(*line);
}

void SavedLogParser::read_gpu_line(std::string_view raw) {
  const LabelledLine line = without_log_prefixes(raw);
  faults_.read(line);
  compute_.read(line);
}

SavedLog SavedLogParser::finish() {
  read_gpu_line(lines_.rest());
  SavedLog log{.parsed = reports_.finish()};
  fold_leaks(log.parsed);
  for (Finding& fault : faults_.finish()) log.parsed.reports.push_back({.finding = std::move(fault)});
  for (Finding& report : compute_.finish()) log.parsed.reports.push_back({.finding = std::move(report)});
  if (log.parsed.startup_failure) log.failures.push_back(*log.parsed.startup_failure);
  if (log.parsed.leak_check_failure) log.failures.push_back(*log.parsed.leak_check_failure);
  if (log.parsed.leak_limit_reached) {
    log.failures.push_back(
        {"LeakSanitizer may have dropped leaks: it keeps 5,000 stacks, suppressed ones included",
         "run fewer tests in one process"});
  }
  if (const auto& failure = compute_.failure()) log.failures.push_back(*failure);
  return log;
}

std::vector<CountedFinding> tally_findings(const std::vector<ParsedLog>& logs) {
  std::vector<CountedFinding> findings;
  std::map<std::string, std::size_t> places;
  const auto count = [&](const Finding& finding) -> Finding& {
    const auto [place, is_new] = places.emplace(finding.id, findings.size());
    if (is_new) findings.push_back({.finding = finding});
    ++findings[place->second].count;
    return findings[place->second].finding;
  };
  std::set<std::pair<std::string, int>> ubsan_lines;
  for (const ParsedLog& log : logs) {
    std::map<std::pair<int, std::string>, std::pair<std::uint64_t, std::uint64_t>> leaked_by_check;
    for (const Report& report : log.reports) {
      const Finding& finding = report.finding;
      if (finding.tool == Tool::ubsan) ubsan_lines.emplace(finding.file, finding.line);
      auto& [bytes, objects] = leaked_by_check[{report.leak_check, finding.id}];
      bytes += finding.bytes;
      objects += finding.objects;
      Finding& kept = count(finding);
      if (bytes > kept.bytes) std::tie(kept.bytes, kept.objects) = std::pair(bytes, objects);
    }
  }
  for (const ParsedLog& log : logs) {
    for (const Report& stray : log.stray_summaries) {
      if (!ubsan_lines.contains({stray.finding.file, stray.finding.line})) count(stray.finding);
    }
  }
  return findings;
}

}  // namespace sanrun
