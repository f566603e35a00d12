// Who ran before whom in one process.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "model/outcome.hpp"
#include "verdict/suspect.hpp"

namespace sanrun {

std::shared_ptr<const History> history_of(const ProcessOutcome& outcome);

// Calls `visit(run, position)` for each of the process's tests, in order.
template <typename Visit>
void for_each_run(const ProcessOutcome& outcome, Visit visit) {
  Position position;
  std::size_t failures_in_a_row = 0;
  bool has_seen_failure = false;
  for (const TestRun& run : outcome.runs) {
    failures_in_a_row = fails_itself(run) ? failures_in_a_row + 1 : 0;
    // The rest of an unbroken row are likely the victims of its first, and one recheck clears them all.
    if (failures_in_a_row > 0 && failures_in_a_row <= 2 && std::exchange(has_seen_failure, true))
      ++position.depth;
    position.is_last = position.index + 1 == outcome.runs.size();
    visit(run, position);
    ++position.index;
    if (!run.is_red() && run.leak_check != LeakCheck::suspected) {
      position.follows_green = true;
    } else if (!position.followed) {
      position.followed = run.test;
    }
  }
}

}  // namespace sanrun
