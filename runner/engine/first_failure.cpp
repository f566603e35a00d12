#include "engine/first_failure.hpp"

#include <algorithm>

namespace sanrun {

void FirstFailure::look_at_tests(const Target& target, const ProcessOutcome& outcome) {
  for (const TestRun& run : outcome.runs) {
    if (has_come_) return;
    if (!run.is_red() || run.may_be_skip) continue;
    has_come_ = !is_foreseen_ || !is_foreseen_(target, target.tests[run.test].name, run);
  }
}

void FirstFailure::look_outside_tests(const Target& target, const ProcessOutcome& outcome) {
  TestRun outside{.findings = outcome.loose_findings};
  for (const OutsideFinding& found : outcome.outside_findings) outside.findings.push_back(found.finding);
  std::erase_if(outside.findings, [](const Finding& finding) { return finding.is_advisory; });
  has_come_ = has_come_ || !outcome.problems.empty() || !outcome.failed_set_ups.empty() ||
              (outside.is_red() && (!is_foreseen_ || !is_foreseen_(target, "", outside)));
}

}  // namespace sanrun
