#include "plan/budget.hpp"

#include <algorithm>

namespace sanrun {
namespace {

constexpr double quick_launch_seconds = 0.2;
constexpr double spare_share_of_time = 0.05;
// A binary's paid rechecks may take this share of its first runs' time, or else these seconds.
constexpr double share_of_time = 0.5;
constexpr double seconds_always_allowed = 15;

double seconds_for(const Batch& batch, const Costs& costs) {
  return costs.startup_seconds + (costs.seconds_a_test * static_cast<double>(batch.tests.size()));
}

}  // namespace

bool Budget::pays_for(const Experiment& experiment, const Costs& costs) {
  const auto [known, is_new] = accounts_.try_emplace(experiment.batch.binary);
  Account& account = known->second;
  if (is_new) account.allowed_seconds = std::max(seconds_always_allowed, share_of_time * costs.all_seconds);
  if (experiment.price == Experiment::Price::free) return true;
  const double seconds = seconds_for(experiment.batch, costs);
  const bool is_cheap = costs.startup_seconds < quick_launch_seconds ||
                        static_cast<double>(account.launches + 1) * costs.startup_seconds <=
                            spare_share_of_time * costs.all_seconds;
  const bool has_time = account.seconds + seconds <= account.allowed_seconds &&
                        (experiment.price == Experiment::Price::budget || is_cheap);
  if (left_ == 0 || (account.launches > 0 && !has_time && !is_raised_)) {
    account.seconds_of_refused_launch = seconds;
    return false;
  }
  --left_;
  ++account.launches;
  account.seconds += seconds;
  return true;
}

std::optional<double> Budget::seconds_of_refused_launch(BinaryIndex binary) const {
  return accounts_.contains(binary) ? accounts_.at(binary).seconds_of_refused_launch : std::nullopt;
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
      if (batch.purpose == Purpose::recheck && seconds_for(batch, costs) < quick_launch_seconds)
        batch.company = std::max(batch.company, Company::other_entries);
      chosen.push_back(std::move(batch));
    }
  }
  return chosen;
}

// Quick rechecks run one at a time, and so does one that has a round to itself.
std::vector<Batch> Budget::choose_early(BinaryIndex binary, std::vector<Experiment> experiments,
                                        const Costs& costs) {
  for (Experiment& experiment : experiments) experiment.batch.binary = binary;
  std::erase_if(experiments, [&](const Experiment& experiment) {
    return experiment.price == Experiment::Price::spare ||
           launched_.contains({experiment.batch, experiment.repetition});
  });
  if (costs.startup_seconds < quick_launch_seconds || experiments.size() < 2 || left_ < experiments.size())
    return {};
  return choose(binary, std::move(experiments), costs);
}

}  // namespace sanrun
