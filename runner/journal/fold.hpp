// Folds a run's events into its results, the same way for a live run and for a journal read later.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "journal/results.hpp"

namespace sanrun {

class Fold {
 public:
  // Throws std::out_of_range for an event about a test or binary that no earlier one named.
  void add(const Event& event);

  // Holds the run, its binaries, its tests and the findings themselves; finish() works out the rest.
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
  void take(const MergeStarted& /*event*/) {}
  void take(const BaselineChosen& /*event*/) {}
  void take(const BaselineHad& /*event*/) {}

  void require_test(TestIndex test) const;
  void require_binary(BinaryIndex binary) const;
  void settle_tests();
  void settle_suppressions();
  void warn_of_unused_rules();
  void warn_of_unseen_findings();

  Results results_;
  std::map<std::string, std::vector<FindingSighted>> sightings_;
  std::map<std::pair<std::optional<BinaryIndex>, std::string>, std::size_t> problem_positions_;
  std::map<std::string, SuppressionHit> hits_;
  std::set<std::string> warned_;
};

}  // namespace sanrun
