#include <algorithm>
#include <array>

#include "frameworks/gtest.hpp"
#include "text/name_filter.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::array<std::string_view, 11> owned_flags{
    "break_on_failure", "fail_fast",   "list_tests",       "output",           "random_seed", "repeat",
    "shuffle",          "shard_index", "stream_result_to", "throw_on_failure", "total_shards"};

constexpr std::array<std::string_view, 7> other_owned_variables{
    "GTEST_FILTER",         "GTEST_FLAGFILE",  "GTEST_SHARD_STATUS_FILE",         "TEST_PREMATURE_EXIT_FILE",
    "TESTBRIDGE_TEST_ONLY", "XML_OUTPUT_FILE", "TESTBRIDGE_TEST_RUNNER_FAIL_FAST"};

}  // namespace

FrameworkArguments sort_gtest_arguments(const std::vector<std::string>& arguments,
                                        const Environment& environment) {
  FrameworkArguments sorted;
  sorted.runs_disabled_tests = value_of(environment, "GTEST_ALSO_RUN_DISABLED_TESTS").value_or("0") != "0";
  for (const std::string& argument : arguments) {
    std::string_view value = argument;
    const std::string_view flag = consume(value, "--gtest_") ? take_until(value, '=') : "";
    if (flag == "filter") {
      sorted.filter = value;
    } else if (std::ranges::find(owned_flags, flag) != owned_flags.end()) {
      sorted.dropped.push_back(argument);
    } else {
      if (flag == "also_run_disabled_tests") sorted.runs_disabled_tests = value.find_first_of("0fF") != 0;
      sorted.passed_on.push_back(argument);
    }
  }
  return sorted;
}

std::optional<std::string> gtest_flag_value(std::string_view flag, const std::vector<std::string>& arguments,
                                            const Environment& environment) {
  std::optional<std::string> found = value_of(environment, "GTEST_" + upper_case(flag));
  for (std::string_view value : arguments) {
    if (consume(value, "--gtest_") && take_until(value, '=') == flag) found = value.empty() ? "1" : value;
  }
  return found;
}

void remove_gtest_variables(Environment& environment) {
  std::erase_if(environment, [](const auto& variable) {
    std::string_view name = variable.first;
    return std::ranges::find(other_owned_variables, name) != other_owned_variables.end() ||
           (consume(name, "GTEST_") && std::ranges::find(owned_flags, lower_case(name)) != owned_flags.end());
  });
}

void remove_gtest_shard_variables(Environment& environment) {
  for (const char* name : {"GTEST_SHARD_INDEX", "GTEST_TOTAL_SHARDS", "GTEST_SHARD_STATUS_FILE"})
    environment.erase(name);
}

std::string gtest_filter_for(const std::vector<std::string_view>& names, const std::vector<TestCase>& all) {
  std::string filter;
  for (const std::string_view name : names)
    filter.append(filter.empty() ? "" : ":").append(pattern_for_name(name));
  if (names.size() != 1 || !contains(filter, "?")) return filter;

  // After the first dash, further ones are ordinary characters.
  std::vector<std::string> others;
  for (const TestCase& other : all) {
    std::string pattern = other.name;
    std::ranges::replace_if(pattern, [](char letter) { return letter == ':' || letter == '*'; }, '?');
    if (glob_matches(filter, other.name) && !glob_matches(pattern, names.front()))
      others.push_back(std::move(pattern));
  }
  return others.empty() ? filter : filter + "-" + join(others, ":");
}

}  // namespace sanrun
