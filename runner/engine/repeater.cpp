#include "engine/repeater.hpp"

#include <algorithm>

namespace sanrun {
namespace {

// Under --until-fail, a process ends normally now and then, for its leak check and to see whether to go on.
// Each takes twice as long as the last, so that little time is spent after the first failure.
std::size_t repetitions_until_next_look(const Batch& last, const ProcessOutcome& outcome) {
  constexpr double startups_a_process = 10;
  constexpr double shortest_seconds = 0.5;
  constexpr double longest_seconds = 60;
  constexpr double fastest_growth = 250;
  constexpr double most_repetitions = 10'000;
  const double seconds = std::max(startups_a_process * outcome.startup_seconds,
                                  std::clamp(2 * outcome.test_seconds, shortest_seconds, longest_seconds));
  const auto repetitions = static_cast<double>(last.repetitions.value_or(1));
  // A few quick tests can be over before their time can be measured.
  const double growth = std::min(seconds / std::max(outcome.test_seconds, 1e-6), fastest_growth);
  return static_cast<std::size_t>(std::clamp(growth * repetitions, 1.0, most_repetitions));
}

}  // namespace

std::optional<std::size_t> Repeater::repetitions_for(const Batch& batch) const {
  if (batch.repetitions || !wanted_.is_any()) return batch.repetitions;
  if (!can_share_a_process_) return 1;
  if (!wanted_.until_fail) return wanted_.times;
  std::size_t most = 1;
  for (const TestIndex test : batch.tests) {
    if (counts_.contains(test)) most = std::max(most, counts_.at(test).most_in_a_process);
  }
  return most;
}

std::vector<Batch> Repeater::batches_after(const Batch& batch, const ProcessOutcome& outcome) {
  if (!wanted_.is_any() || batch.purpose != Purpose::batch) return {};
  std::map<std::size_t, std::vector<TestIndex>> by_times_left;
  for (const TestRun& run : outcome.runs) {
    auto& [done, most_in_a_process] = counts_[run.test];
    done += run.repetitions.count;
    most_in_a_process = std::max(most_in_a_process, batch.repetitions.value_or(1));
    // A sick GPU fails any test.
    const bool can_go_on =
        is_green(run.status) || run.status == Status::failed || outcome.surroundings.was_let_down_by_gpu();
    if (can_go_on && done < wanted_.times && std::ranges::binary_search(batch.tests, run.test))
      by_times_left[wanted_.times == Repeats::unlimited ? wanted_.times : wanted_.times - done].push_back(
          run.test);
  }
  std::size_t most = wanted_.until_fail ? repetitions_until_next_look(batch, outcome) : wanted_.times;
  if (!can_share_a_process_) most = 1;
  std::vector<Batch> batches;
  for (auto& [left, tests] : by_times_left) {
    std::ranges::sort(tests);
    batches.push_back({.binary = batch.binary,
                       .tests = std::move(tests),
                       .is_given = true,
                       .repetitions = std::min(left, most)});
  }
  return batches;
}

}  // namespace sanrun
