// Whether one binary can afford a launch that only makes a red verdict surer.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>

#include "model/outcome.hpp"
#include "verdict/policy.hpp"

namespace sanrun {

class SpareLaunches {
 public:
  explicit SpareLaunches(const Policy& policy) : are_asked_for_(policy.confirm > Policy::default_confirm) {}

  void count_work(const ProcessOutcome& outcome) {
    if (outcome.runs.empty()) return;
    startup_seconds_ = std::min(startup_seconds_, outcome.startup_seconds);
    work_seconds_ += outcome.startup_seconds + outcome.test_seconds;
  }
  // Any that comes from the budget.
  void count_launch() { ++launches_; }

  bool allow_another() const {
    return are_asked_for_ || launches_ == 0 || startup_seconds_ < quick_startup_seconds ||
           static_cast<double>(launches_ + 1) * startup_seconds_ <= share_of_work * work_seconds_;
  }

 private:
  static constexpr double quick_startup_seconds = 0.2;
  static constexpr double share_of_work = 0.05;

  bool are_asked_for_;
  std::size_t launches_ = 0;
  double startup_seconds_ = std::numeric_limits<double>::infinity();
  double work_seconds_ = 0;
};

}  // namespace sanrun
