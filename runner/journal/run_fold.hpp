// Folds one run's events into what it saw. Runs can be merged in this state; conclude_results() works out the
// rest.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "journal/results.hpp"

namespace sanrun {

class RunFold {
 public:
  // Throws std::out_of_range for an event about a test or binary that no earlier one named.
  void add(const Event& event);

  const Results& so_far() const { return results_; }
  Results finish() &&;

 private:
  void apply(const RunStarted& event);
  void apply(const BinarySelected& event);
  void apply(const ProcessStarted& event);
  void apply(const ProcessEnded& event);
  void apply(const AttemptSeen& event);
  void apply(const VerdictReached& event);
  void apply(const FindingFound& event);
  void apply(const FindingSighted& event);
  void apply(const DeathReportSeen& event);
  void apply(const ProblemSeen& event);
  void apply(const WarningRaised& event);
  void apply(const RunEnded& event);
  // These are about the whole, and Fold keeps them.
  void apply(const MergeStarted& /*event*/) {}
  void apply(const BaselineChosen& /*event*/) {}
  void apply(const BaselineHad& /*event*/) {}

  void require_test(TestIndex test) const;
  void require_binary(BinaryIndex binary) const;
  void settle_problems();
  void settle_suppressions();

  Results results_;
  std::map<std::string, std::vector<FindingSighted>> sightings_;
  std::vector<ProblemSeen> problems_;
  std::map<std::string, SuppressionHit> hits_;
  std::set<std::string> warned_;
};

}  // namespace sanrun
