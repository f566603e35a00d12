// Who ran before whom in one process.
#pragma once

#include <memory>
#include <vector>

#include "model/outcome.hpp"
#include "verdict/suspect.hpp"

namespace sanrun {

std::shared_ptr<const History> history_of(const ProcessOutcome& outcome);

// Calls `visit(run, position)` for each of the process's tests, in order.
template <typename Visit>
void for_each_run(const ProcessOutcome& outcome, Visit visit) {
  Position position;
  for (const TestRun& run : outcome.runs) {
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
