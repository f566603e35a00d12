// GoogleTest's flags and variables: those that sanrun must own, and how it names tests.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/environment.hpp"
#include "model/test.hpp"

namespace sanrun {

// Text that every GoogleTest library holds, stripped or not.
inline constexpr std::string_view gtest_signature = "GTEST_SHARD_STATUS_FILE";

struct GtestArguments {
  std::vector<std::string> passed_on;
  std::optional<std::string> filter;
  std::vector<std::string> dropped;  // they would repeat, reorder, cut short or redirect the run
  bool runs_disabled_tests = false;
};

GtestArguments sort_gtest_arguments(const std::vector<std::string>& arguments,
                                    const Environment& environment);
void remove_gtest_variables(Environment& environment);
// The shard is taken already, so any GoogleTest below would run a shard of a shard.
void remove_gtest_shard_variables(Environment& environment);

// Selects `names`. For one name, also leaves out the others of `all` that its pattern would select.
std::string gtest_filter_for(const std::vector<std::string_view>& names, const std::vector<TestCase>& all);

// How many of these tests' names surely fit in one argument.
std::size_t names_in_one_argument(const std::vector<TestCase>& tests);

}  // namespace sanrun
