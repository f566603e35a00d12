#include "plan/budget.hpp"

#include <algorithm>

namespace sanrun {
namespace {

constexpr double quick_launch_seconds = 0.2;
constexpr double spare_share_of_time = 0.05;

bool is_quick(const Batch& batch, const Costs& costs) {
  return costs.startup_seconds + (costs.seconds_a_test * static_cast<double>(batch.tests.size())) <
         quick_launch_seconds;
}

}  // namespace

bool Budget::pays_for(const Experiment& experiment, const Costs& costs) {
  if (experiment.price == Experiment::Price::free) return true;
  std::size_t& paid_for = paid_for_[experiment.batch.binary];
  const bool is_cheap =
      paid_for == 0 || costs.startup_seconds < quick_launch_seconds ||
      static_cast<double>(paid_for + 1) * costs.startup_seconds <= spare_share_of_time * costs.all_seconds;
  if (left_ == 0 || (experiment.price == Experiment::Price::spare && !is_cheap && !is_raised_)) return false;
  --left_;
  ++paid_for;
  return true;
}

std::vector<Batch> Budget::choose(BinaryIndex binary, std::vector<Experiment> experiments,
                                  const Costs& costs) {
  std::vector<Batch> chosen;
  for (const bool are_spare : {false, true}) {
    if (!chosen.empty()) break;
    for (Experiment& experiment : experiments) {
      if ((experiment.price == Experiment::Price::spare) != are_spare) continue;
      Batch& batch = experiment.batch;
      batch.binary = binary;
      if (launched_.contains({batch, experiment.repetition}) || !pays_for(experiment, costs)) continue;
      launched_.emplace(batch, experiment.repetition);
      // A test that is red then is confirmed at once.
      if (batch.purpose == Purpose::recheck && is_quick(batch, costs))
        batch.company = std::max(batch.company, Company::other_entries);
      chosen.push_back(std::move(batch));
    }
  }
  return chosen;
}

}  // namespace sanrun
