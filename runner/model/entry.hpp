// One program to run, as the command line, a suite file or CTest describes it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/case_rules.hpp"
#include "model/enum_names.hpp"

namespace sanrun {

// A plain program is one test. `catch2` is either version, until the file has told which.
// `cases` is a program that a suite describes.
enum class Framework : std::uint8_t { gtest, catch2, catch2_v2, catch2_v3, doctest, boost, plain, cases };
inline constexpr EnumNames<Framework, 8> framework_names{
    {"gtest", "catch2", "catch2-v2", "catch2-v3", "doctest", "boost", "plain", "cases"}};

constexpr std::optional<Framework> framework_named(std::string_view name) {
  return framework_names.value_named(name);
}

struct VariableChange {
  // A set of sanitizer options merges key by key. A reset goes back to the value before the first change
  // that is not `is_base`. A malformed change has its whole text as its value, and no environment comes of
  // it.
  enum class Operation : std::uint8_t { set, unset, reset, append, prepend, malformed };
  std::string name;
  std::string value;
  Operation operation = Operation::set;
  std::string separator;  // for append and prepend, unless the variable is empty
  bool is_base = false;
  auto operator<=>(const VariableChange&) const = default;
};

// How a plain program's ending is judged, as CTest does it. No rule hides a finding.
struct EndingRules {
  std::vector<std::string> pass_patterns;  // regular expressions, searched in the output
  std::vector<std::string> fail_patterns;
  std::vector<std::string> skip_patterns;
  std::optional<int> skip_code;
  bool will_fail = false;
  std::vector<std::string> timeout_patterns;  // from the first match on, the limit is the next field
  double seconds_after_match = 0;
  std::string timeout_signal;  // such as "SIGINT", sent first at a timeout
  double grace_seconds = 1;
  auto operator<=>(const EndingRules&) const = default;
};

// When it may run, and beside what.
struct Constraints {
  using ResourceGroup = std::map<std::string, std::size_t>;  // slots by type

  std::set<std::string> after;  // names of entries; order only
  std::set<std::string> fixtures_required;
  std::set<std::string> fixtures_set_up;
  std::set<std::string> fixtures_cleaned_up;
  std::set<std::string> locks;
  std::vector<std::string> required_files;
  std::vector<ResourceGroup> resource_groups;
  std::size_t processors = 1;
  bool is_serial = false;
  auto operator<=>(const Constraints&) const = default;
};

// One of CTest's tests that names one test of a binary, and shares an entry with others like it.
struct FoldedTest {
  std::string test;
  std::string ctest_name;
  std::vector<std::string> arguments;  // with which CTest runs it
  bool operator==(const FoldedTest&) const = default;
};

struct Entry {
  std::string name;               // empty: after the program's file
  std::filesystem::path program;  // empty: CTest did not find it
  std::vector<std::string> arguments;
  std::filesystem::path working_directory;  // empty: sanrun's own
  std::vector<VariableChange> variables;    // in order, over what is inherited and under --env
  std::optional<Framework> framework;       // else recognised from the file
  CaseRules cases;                          // for that framework
  bool runs_unlisted_cases = false;  // of another entry of its program, and is needless if that is one test

  std::vector<std::string> filters;                 // in GoogleTest's syntax; a test must pass each
  std::optional<std::set<std::string>> only_tests;  // by their exact names
  std::set<std::string> disabled_tests;
  // CTest runs it as one test. It is opened only if it lists its tests like any other binary.
  bool is_one_ctest_test = false;
  std::vector<std::string> launcher;     // the words before the program
  std::vector<FoldedTest> folded_tests;  // until the listing
  // A program that is run as one test has the id NAME::NAME, which goes on naming what it is opened into.
  std::map<std::string, std::string> former_names;  // by test
  bool was_one_test = false;                        // the entry's own name stands for all its tests

  std::optional<double> test_seconds;    // --timeout beats it
  std::vector<std::string> skip_output;  // a test that passes and prints one of these texts is skipped
  EndingRules ending;
  Constraints constraints;
  double cost = 0;             // a higher one starts sooner
  double earlier_seconds = 0;  // that all its tests took, if that is known
  bool operator==(const Entry&) const = default;
};

inline bool sets_variable(const Entry& entry, std::string_view name) {
  return std::ranges::count(entry.variables, name, &VariableChange::name) > 0;
}

}  // namespace sanrun
