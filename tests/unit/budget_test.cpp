#include "plan/budget.hpp"

#include <gtest/gtest.h>

namespace sanrun {
namespace {

std::vector<Experiment> twenty_rechecks() {
  std::vector<Experiment> experiments;
  experiments.reserve(20);
  for (TestIndex test = 0; test < 20; ++test)
    experiments.push_back({{.purpose = Purpose::recheck, .tests = {test}}, Experiment::Price::budget});
  return experiments;
}

std::size_t launches_paid_for(const Costs& costs, std::size_t confirm = Policy::default_confirm) {
  return Budget({.confirm = confirm}).choose(0, twenty_rechecks(), costs).size();
}

TEST(Budget, CountsLaunchesWhereTheyAreQuickAndTimeWhereTheyAreSlow) {
  EXPECT_EQ(launches_paid_for({.startup_seconds = 1, .all_seconds = 2}), 12U);
  EXPECT_EQ(launches_paid_for({.startup_seconds = 5, .all_seconds = 10}), 3U);
  EXPECT_EQ(launches_paid_for({.startup_seconds = 100, .all_seconds = 110}), 1U);
  EXPECT_EQ(launches_paid_for({.startup_seconds = 100, .all_seconds = 1000}), 5U);
  EXPECT_EQ(launches_paid_for({.startup_seconds = 100, .all_seconds = 110}, Policy::confirm_all), 20U);
}

TEST(Budget, RemembersWhatItRefused) {
  Budget budget({});
  budget.choose(0, twenty_rechecks(), {.startup_seconds = 100, .all_seconds = 110});
  EXPECT_EQ(budget.seconds_of_refused_launch(0), 100);
  EXPECT_FALSE(budget.seconds_of_refused_launch(1));
}

}  // namespace
}  // namespace sanrun
