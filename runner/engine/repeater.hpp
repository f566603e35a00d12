// How often one binary's tests have run, and which are to run again. A test repeats beside the tests that it
// first ran with. One that crashes or hangs does not repeat further.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "model/batch.hpp"
#include "model/outcome.hpp"
#include "model/policy.hpp"

namespace sanrun {

class Repeater {
 public:
  Repeater(Repeats wanted, bool can_share_a_process)
      : wanted_(wanted), can_share_a_process_(can_share_a_process) {}

  // Nothing unless the tests repeat. A recheck gets as many as any process of its tests has had.
  std::optional<std::size_t> repetitions_for(const Batch& batch) const;
  // Counts what a process has run, and gives the batches for what its tests still lack.
  std::vector<Batch> batches_after(const Batch& batch, const ProcessOutcome& outcome);

 private:
  Repeats wanted_;
  bool can_share_a_process_;
  struct Count {
    std::size_t done = 0;
    std::size_t most_in_a_process = 1;
  };
  std::map<TestIndex, Count> counts_;
};

}  // namespace sanrun
