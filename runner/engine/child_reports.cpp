#include "engine/child_reports.hpp"

#include <algorithm>
#include <utility>

namespace sanrun {

void ChildReports::sort_out(const Batch& batch, ProcessOutcome& outcome) {
  for (const Finding& finding : outcome.loose_child_findings) seen_.emplace(finding.id, finding);
  if (outcome.runs.empty()) return;
  if (batch.reports_to_stderr) {
    const auto asked_for = std::ranges::find(outcome.runs, batch.tests.front(), &TestRun::test);
    TestRun& run = asked_for == outcome.runs.end() ? outcome.runs.front() : *asked_for;
    for (Finding& finding : std::exchange(waiting_[run.test], {})) {
      explained_.insert(finding.id);
      const auto is_same = [&](const OutsideFinding& outside) { return outside.finding.id == finding.id; };
      if (std::ranges::find(run.findings, finding.id, &Finding::id) == run.findings.end() &&
          std::ranges::none_of(outcome.outside_findings, is_same)) {
        run.death_reports.push_back({std::move(finding)});
      }
    }
  } else if (batch.tests.size() == 1) {
    if (!outcome.loose_child_findings.empty()) waiting_[batch.tests.front()] = outcome.loose_child_findings;
  } else if (outcome.runs.size() == 1) {
    // The process ended in its first test, so no other can be the cause.
    for (Finding& finding : std::exchange(outcome.loose_child_findings, {}))
      outcome.runs.front().findings.push_back(std::move(finding));
  }
}

std::vector<Finding> ChildReports::unexplained_reports() {
  std::vector<Finding> unexplained;
  for (auto& [id, finding] : std::exchange(seen_, {})) {
    if (!explained_.contains(id)) unexplained.push_back(std::move(finding));
  }
  return unexplained;
}

}  // namespace sanrun
