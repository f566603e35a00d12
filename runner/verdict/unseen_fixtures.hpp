// A process that ends early skips tear-downs and its last leak check. If its cause is known or cleared, a
// bug there would leave the run green. So where no other process has seen them, a few tests run again.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/outcome.hpp"

namespace sanrun {

class UnseenFixtures {
 public:
  void take_what_was_seen(const FixturesSeen& fixtures);
  void take_what_was_missed(const FixturesSeen& fixtures);
  // These run again whatever other processes see.
  void insist_on(const std::vector<TestIndex>& tests) { tests_.insert(tests.begin(), tests.end()); }
  // Ascending, and empty once nothing is left unseen.
  std::vector<TestIndex> take_tests();

 private:
  std::set<std::string> ended_suites_;
  std::map<std::string, TestIndex> test_by_open_suite_;
  std::optional<TestIndex> test_of_program_;
  std::set<TestIndex> tests_;
  bool has_seen_the_end_ = false;
};

}  // namespace sanrun
