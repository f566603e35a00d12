#include "verdict/positions.hpp"

namespace sanrun {

std::shared_ptr<const History> history_of(const ProcessOutcome& outcome) {
  auto history = std::make_shared<History>();
  history->entries.reserve(outcome.runs.size());
  for (const TestRun& run : outcome.runs) {
    history->entries.push_back(
        {.test = run.test,
         .is_red = run.is_red() || run.leak_check == LeakCheck::suspected,
         .ended_process = run.status == Status::crashed || run.status == Status::timeout});
  }
  return history;
}

}  // namespace sanrun
