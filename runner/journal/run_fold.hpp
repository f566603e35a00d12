// Folds one run's events into what it saw. Runs can be merged in this state; conclude() works out the rest.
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
  void take(const RunStarted& event);
  void take(const BinarySelected& event);
  void take(const ProcessStarted& event);
  void take(const ProcessEnded& event);
  void take(const AttemptSeen& event);
  void take(const VerdictReached& event);
  void take(const FindingFound& event);
  void take(const FindingSighted& event);
  void take(const DeathReportSeen& event);
  void take(const ProblemSeen& event);
  void take(const WarningRaised& event);
  void take(const RunEnded& event);
  // These are about the whole, and Fold keeps them.
  void take(const MergeStarted& /*event*/) {}
  void take(const BaselineChosen& /*event*/) {}
  void take(const BaselineHad& /*event*/) {}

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
