// Reads the command of one of CTest's tests: which word is the test binary, and whether it names one test.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/entry.hpp"
#include "model/environment.hpp"

namespace sanrun {

// Reads each program once.
class FrameworkFinder {
 public:
  explicit FrameworkFinder(const Environment& variables);
  Framework of(const std::filesystem::path& program);

 private:
  std::vector<std::filesystem::path> library_path_;
  std::map<std::filesystem::path, Framework> known_;
};

constexpr int catch2_skip_code = 4;  // catch_discover_tests sets it

constexpr bool is_catch2(Framework framework) {
  return framework == Framework::catch2_v2 || framework == Framework::catch2_v3;
}

// If a binary of a known framework is among the arguments of a launcher, makes it the entry's program.
// The words before it become the launcher, or variables if they only set some.
bool part_from_launcher(Entry& entry, FrameworkFinder& frameworks);

// In one of the ways that do not by themselves keep an entry from being opened.
bool asks_for_report_file(const Entry& entry);

struct SingleTest {
  std::string name;
  std::vector<std::string> other_arguments;  // without those that ask for a report of that test
};

// As gtest_discover_tests, catch_discover_tests and doctest_discover_tests write it.
std::optional<SingleTest> single_test_of(const Entry& entry, Framework framework);

}  // namespace sanrun
