#include "verdict/leak_search.hpp"

#include <algorithm>

namespace sanrun {

LeakSearch::LeakSearch(TestIndex allocator, const Suspect& cleared)
    : allocator_(allocator), ids_(cleared.orphaned_leaks()) {
  for (const History::Entry& entry : cleared.origin().entries) {
    if (entry.test > allocator && !entry.ended_process) candidates_.push_back(entry.test);
  }
  std::ranges::sort(candidates_);
}

std::vector<TestIndex> LeakSearch::next_tests() const {
  std::vector<TestIndex> tests{allocator_};
  tests.insert(tests.end(), candidates_.begin(), candidates_.begin() + static_cast<std::ptrdiff_t>(half()));
  return tests;
}

void LeakSearch::process_ended(const ProcessOutcome& outcome, Ledger& ledger) {
  std::vector<Finding> leaks;
  const auto collect = [&](const std::vector<Finding>& findings) {
    for (const Finding& finding : findings) {
      if (std::ranges::find(ids_, finding.id) != ids_.end()) leaks.push_back(finding);
    }
  };
  collect(outcome.loose_findings);
  if (!outcome.runs.empty() && outcome.runs.front().test == allocator_)
    collect(outcome.runs.front().findings);

  if (leaks.empty()) {
    candidates_.erase(candidates_.begin(), candidates_.begin() + static_cast<std::ptrdiff_t>(half()));
  } else if (half() > 1) {
    candidates_.resize(half());
  } else {
    if (outcome.runs.size() == 2) blame(outcome.process, outcome.runs.back(), std::move(leaks), ledger);
    candidates_.clear();
  }
}

void LeakSearch::blame(ProcessNumber process, TestRun dropper, std::vector<Finding> leaks,
                       Ledger& ledger) const {
  dropper.findings = std::move(leaks);
  ledger.attempt(process, dropper, std::nullopt);

  const Verdict* earlier = ledger.red_verdict(dropper.test);
  Verdict verdict = earlier != nullptr
                        ? *earlier
                        : Verdict{.status = Status::failed, .confirmed = true, .passes_alone = true};
  add_ids(verdict.findings, ids_of(dropper.findings));
  verdict.reason = "it drops the last pointer to memory allocated during " + ledger.id_of(allocator_);
  ledger.verdict(dropper.test, std::move(verdict));
}

}  // namespace sanrun
