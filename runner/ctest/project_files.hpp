// What ctest takes from a build folder's files, and leaves out of its list of tests.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/entry.hpp"
#include "model/environment.hpp"

namespace sanrun {

struct TestFileFacts {
  bool has_tests_by_configuration = false;  // from a multi-configuration generator
  // The first from TEST_INCLUDE_FILES whose own text has set(ENV{...}).
  std::optional<std::filesystem::path> script_that_sets_variables;
  std::set<std::string> tests_not_in_utf8;  // whose command or properties CTest's JSON garbles
};

// From each CTestTestfile.cmake here and below.
TestFileFacts read_test_files(const std::filesystem::path& folder);

// A sentence with the remedy, if the folder was moved or copied and its tests still point to where it was.
std::optional<std::string> describe_moved_build(const std::filesystem::path& folder);

// CTEST_RESOURCE_SPEC_FILE.
std::optional<std::filesystem::path> resource_spec_of_project(const std::filesystem::path& folder);

// DART_TESTING_TIMEOUT: the limit for a test that has none.
std::optional<double> test_seconds_of_project(const std::filesystem::path& folder);

struct CtestCustom {
  std::vector<std::string> commands_before;  // CTEST_CUSTOM_PRE_TEST
  std::vector<std::string> commands_after;   // CTEST_CUSTOM_POST_TEST
  std::vector<std::string> ignored_tests;    // CTEST_CUSTOM_TESTS_IGNORE
  std::vector<VariableChange> variables;     // by set(ENV{...})
};

// Has cmake evaluate CTestCustom.cmake and CTestCustom.ctest. Throws MachineError.
CtestCustom read_ctest_custom(const std::filesystem::path& folder, const Environment& variables);

}  // namespace sanrun
