#include "engine/first_failure.hpp"

#include <algorithm>

namespace sanrun {

void FirstFailure::look_at_tests(const Target& target, const ProcessOutcome& outcome) {
  for (const TestRun& run : outcome.runs) {
    if (has_come()) return;
    if (!run.is_red() || run.may_be_skip) continue;
    const std::string& name = target.tests[run.test].name;
    if (!is_foreseen_ || !is_foreseen_(target, name, run)) place_ = test_id(target.name, name);
  }
}

void FirstFailure::look_outside_tests(const Target& target, const ProcessOutcome& outcome) {
  if (has_come()) return;
  TestRun outside{.findings = outcome.loose_findings};
  for (const OutsideFinding& found : outcome.outside_findings) outside.findings.push_back(found.finding);
  std::erase_if(outside.findings, [](const Finding& finding) { return finding.is_advisory; });
  if (!outcome.problems.empty() || !outcome.failed_set_ups.empty() ||
      (outside.is_red() && (!is_foreseen_ || !is_foreseen_(target, "", outside))))
    place_ = target.name;
}

}  // namespace sanrun
