#include "verdict/unseen_fixtures.hpp"

#include <utility>

namespace sanrun {

void UnseenFixtures::take_what_was_seen(const FixturesSeen& fixtures) {
  has_seen_the_end_ = has_seen_the_end_ || fixtures.has_reached_the_end;
  ended_suites_.insert(fixtures.ended_suites.begin(), fixtures.ended_suites.end());
}

void UnseenFixtures::take_what_was_missed(const FixturesSeen& fixtures) {
  if (fixtures.test_of_open_suite)
    test_by_open_suite_.emplace(fixtures.open_suite, *fixtures.test_of_open_suite);
  if (!test_of_program_) test_of_program_ = fixtures.test_of_program;
  insist_on(fixtures.tests_beside_unproven_leaks);
}

std::vector<TestIndex> UnseenFixtures::take_tests() {
  std::set<TestIndex> tests = std::exchange(tests_, {});
  for (const auto& [suite, test] : std::exchange(test_by_open_suite_, {})) {
    if (!ended_suites_.contains(suite)) tests.insert(test);
  }
  const std::optional<TestIndex> any = std::exchange(test_of_program_, std::nullopt);
  if (any && !has_seen_the_end_ && tests.empty()) tests.insert(*any);
  return {tests.begin(), tests.end()};
}

}  // namespace sanrun
