// What the reports say of a run that repeated its tests.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "journal/results.hpp"

namespace sanrun {

struct FailureRate {
  std::uint64_t red = 0;
  std::uint64_t repetitions = 0;
};

// Rechecks do not count.
FailureRate failure_rate(const Results& results, const TestResult& test);
// "3 of 1000 (0.3%)  Queue.Drains" for each red test, if the run repeated them.
std::vector<std::string> describe_failure_rates(const Results& results);

// A process's repetitions as attempts of their own, each with its number there, or 0 if it was the only one.
// From the 10,000th on, those that are not red are left out.
void for_each_repetition(const Attempt& attempt, std::uint64_t& visited,
                         const std::function<void(const Attempt&, std::uint64_t)>& visit);

}  // namespace sanrun
