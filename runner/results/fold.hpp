// Folds a journal's events into results, the same way for a live run, a journal read later and a merged one.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "baseline/baseline.hpp"
#include "journal/run_fold.hpp"

namespace sanrun {

class Fold {
 public:
  // Throws std::out_of_range for an event about a test or binary that no earlier one named.
  void add(const Event& event);

  // Holds the run, its binaries, its tests and the findings themselves; finish() works out the rest.
  const Results& so_far() const { return run_.so_far(); }
  Results finish() &&;

 private:
  RunFold run_;
  bool has_run_ = false;
  std::optional<MergeStarted> merge_;
  std::vector<Results> earlier_runs_;
  std::optional<Baseline> baseline_;
};

// Throws UsageError, as read_journal() does.
Results fold_journal(const std::filesystem::path& path);

}  // namespace sanrun
