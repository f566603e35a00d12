#include "verdict/child_reports.hpp"

#include <algorithm>
#include <utility>

namespace sanrun {

std::optional<Batch> ChildReports::needs_second_look(const Batch& batch, const ProcessOutcome& outcome) {
  if (outcome.loose_child_findings.empty() || batch.tests.size() != 1 || outcome.runs.size() != 1) return {};
  waiting_[batch.tests.front()] = outcome.loose_child_findings;
  return Batch{
      .binary = batch.binary, .purpose = Purpose::again, .tests = batch.tests, .reports_to_stderr = true};
}

void ChildReports::sort_out(const Batch& batch, ProcessOutcome& outcome) {
  for (const Finding& finding : outcome.loose_child_findings) seen_.emplace(finding.id, finding);
  if (outcome.runs.size() != 1) return;
  TestRun& run = outcome.runs.front();
  if (batch.reports_to_stderr) {
    for (Finding& finding : std::exchange(waiting_[run.test], {})) {
      explained_.insert(finding.id);
      if (std::ranges::find(run.findings, finding.id, &Finding::id) == run.findings.end()) {
        run.death_reports.push_back({std::move(finding)});
      }
    }
  } else if (batch.tests.size() > 1 && !outcome.loose_child_findings.empty()) {
    // The process ended in its first test, so no other can be the cause.
    for (Finding& finding : std::exchange(outcome.loose_child_findings, {}))
      run.findings.push_back(std::move(finding));
  }
}

std::vector<Finding> ChildReports::take_unexplained() {
  std::vector<Finding> unexplained;
  for (auto& [id, finding] : std::exchange(seen_, {})) {
    if (!explained_.contains(id)) unexplained.push_back(std::move(finding));
  }
  return unexplained;
}

}  // namespace sanrun
