#include "sanitizer/saved_log.hpp"

#include <utility>

namespace sanrun {
namespace {

std::vector<ToolFailure> failures_of_log(const ParsedLog& log) {
  std::vector<ToolFailure> failures;
  if (log.startup_failure) failures.push_back(*log.startup_failure);
  if (log.leak_check_failure) failures.push_back(*log.leak_check_failure);
  if (log.leak_limit_reached) {
    failures.push_back(
        {"LeakSanitizer may have dropped leaks: it keeps 5,000 stacks, suppressed ones included",
         "run fewer tests in one process"});
  }
  return failures;
}

}  // namespace

void SavedLogParser::feed(std::string_view bytes) {
  reports_.feed(bytes);
  while (const auto line = lines_.next(bytes)) take_gpu_line(*line);
}

void SavedLogParser::take_gpu_line(std::string_view raw) {
  const LabelledLine line = without_log_prefixes(raw);
  faults_.take(line);
  compute_.take(line);
}

SavedLog SavedLogParser::finish() {
  take_gpu_line(lines_.rest());
  SavedLog log{.parsed = reports_.finish()};
  for (Finding& fault : faults_.finish()) log.parsed.reports.push_back({.finding = std::move(fault)});
  for (Finding& report : compute_.finish()) log.parsed.reports.push_back({.finding = std::move(report)});
  log.failures = failures_of_log(log.parsed);
  if (const auto& failure = compute_.failure()) log.failures.push_back(*failure);
  return log;
}

}  // namespace sanrun
