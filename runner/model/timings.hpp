// How long tests took in an earlier run.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

namespace sanrun {

constexpr double most_seconds_in_timings = 1e6;

struct BinaryTimings {
  double startup_seconds = 0;
  std::unordered_map<std::string, double> test_seconds;  // by name
};

using Timings = std::map<std::string, BinaryTimings, std::less<>>;  // by the binary's name

}  // namespace sanrun
