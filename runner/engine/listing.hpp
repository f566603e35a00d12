// Asks each binary for its tests, in the environment in which it will run them. The same launch shows
// whether the binary starts, whether the probe loads and whether the leak check works.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "engine/workers.hpp"
#include "launch/target.hpp"

namespace sanrun {

struct Listing {
  std::vector<TestCase> tests;
  std::optional<ProblemSeen> problem;  // why there are none
  std::vector<Finding> findings;       // that kept it from listing
  std::optional<ProblemSeen> leak_check_problem;
  bool is_shut = false;  // its folded tests must each be run as CTest would

  // What keeps its tests from being run.
  const std::optional<ProblemSeen>& obstacle() const { return problem ? problem : leak_check_problem; }
};

struct Listings {
  std::vector<Listing> by_target;
  std::vector<Event> launches;
};

Listing listing_of_plain_program(Target& target);

// May add targets: see unfolding.hpp.
Listings list_tests(std::vector<Target>& targets, Workers& workers,
                    const std::function<void(const Progress&)>& tick);

}  // namespace sanrun
