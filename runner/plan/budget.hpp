// Which experiments are launched. It decides nothing else: a question that it leaves open keeps a test red.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "model/batch.hpp"
#include "model/policy.hpp"

namespace sanrun {

// What a binary's processes have taken so far.
struct Costs {
  double startup_seconds = 0;  // the shortest
  double seconds_a_test = 0;
  double all_seconds = 0;
};

class Budget {
 public:
  explicit Budget(const Policy& policy)
      : left_(policy.confirm), is_raised_(policy.confirm > Policy::default_confirm) {}

  // Those that it pays for, and that were not launched before. Spare ones wait until there are no others.
  std::vector<Batch> choose(BinaryIndex binary, std::vector<Experiment> experiments, const Costs& costs);
  // The same while other rechecks of the binary still run. None that could have confirmed a test by waiting.
  std::vector<Batch> choose_early(BinaryIndex binary, std::vector<Experiment> experiments,
                                  const Costs& costs);
  // If it has refused any of the binary's.
  std::optional<double> seconds_of_refused_launch(BinaryIndex binary) const;

 private:
  struct Account {
    std::size_t launches = 0;
    double seconds = 0;  // as estimated
    double allowed_seconds = 0;
    std::optional<double> seconds_of_refused_launch;
  };

  bool pays_for(const Experiment& experiment, const Costs& costs);

  std::size_t left_;
  bool is_raised_;
  std::map<BinaryIndex, Account> accounts_;
  std::set<std::pair<Batch, std::size_t>> launched_;
};

}  // namespace sanrun
