// GoogleTest's flags and variables: those that sanrun must own, and how it names tests.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frameworks/adapter.hpp"
#include "model/environment.hpp"
#include "model/test.hpp"

namespace sanrun {

FrameworkArguments sort_gtest_arguments(const std::vector<std::string>& arguments,
                                        const Environment& environment);
void remove_gtest_variables(Environment& environment);
// The shard is taken already, so any GoogleTest below would run a shard of a shard.
void remove_gtest_shard_variables(Environment& environment);

// Selects `names`. For one name, also leaves out the others of `all` that its pattern would select.
std::string gtest_filter_for(const std::vector<std::string_view>& names, const std::vector<TestCase>& all);

}  // namespace sanrun
