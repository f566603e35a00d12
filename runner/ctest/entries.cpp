#include "ctest/entries.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ctest/discovery.hpp"
#include "ctest/folding.hpp"
#include "os/commands.hpp"
#include "os/files.hpp"
#include "os/own_process.hpp"
#include "os/paths.hpp"
#include "plan/fixtures.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr double seconds_for_ctest = 900;  // it may start binaries to discover their tests
constexpr std::size_t largest_ctest_listing = std::size_t{2} << 30U;

std::string ask_ctest(const CtestRequest& request) {
  const std::string folder = request.folder;
  if (!is_file(request.folder / "CTestTestfile.cmake") && !is_file(request.folder / "DartTestfile.txt")) {
    throw UsageError(fmt::format(
        "--ctest {}: there is no CTestTestfile.cmake; name the folder in which you run ctest", folder));
  }
  const auto ctest = find_program("ctest", request.variables);
  if (!ctest) throw MachineError("--ctest needs the program ctest; install CMake, or put it on PATH");

  const ScratchFolder scratch;
  const std::filesystem::path file = scratch.path() / "tests.json";
  ExternalCommand command{redirected_command({*ctest, "--show-only=json-v1"}, absolute_path(folder), file),
                          request.variables};
  if (!request.config.empty()) command.words.insert(command.words.end(), {"-C", request.config});
  CommandResult result = run_commands({command}, seconds_for_ctest).front();
  while (!is_clean_exit(result.ending) && add_libraries_for_discovery(result.output, command.variables))
    result = run_commands({command}, seconds_for_ctest).front();
  if (!is_clean_exit(result.ending)) {
    throw MachineError(fmt::format("ctest {} as it listed the tests in {}:\n{}", describe(result.ending),
                                   folder, head_and_tail(trim(result.output), 1500)));
  }
  if (std::filesystem::file_size(file) > largest_ctest_listing)
    throw UsageError(
        fmt::format("CTest's list of {} is over the limit of 2 GiB; name a folder below it", folder));
  return read_file(file, largest_ctest_listing);
}

// A user's regular expression, which is named if it is malformed or takes too many steps.
class NamePattern {
 public:
  explicit NamePattern(const std::string& text) try : text_(text), regex_(text) {
  } catch (const std::runtime_error& error) {
    throw UsageError(fmt::format("'{}' is not a regular expression: {}", text, error.what()));
  }

  bool found_in(const std::string& name) const {
    try {
      return regex_.found_in(name);
    } catch (const std::runtime_error&) {
      throw UsageError(fmt::format(
          "the regular expression '{}' takes too many steps on '{}'; write it with no repeat inside a repeat",
          text_, name));
    }
  }

 private:
  std::string text_;
  Regex regex_;
};

std::vector<NamePattern> compiled(const std::vector<std::string>& patterns) {
  return {patterns.begin(), patterns.end()};
}

std::vector<bool> select_ctest_tests(const std::vector<CtestTest>& tests, const CtestRequest& request) {
  const std::vector<NamePattern> labels = compiled(request.labels);
  const std::vector<NamePattern> excluded_labels = compiled(request.excluded_labels);
  const std::vector<NamePattern> names = compiled(request.names);
  const std::vector<NamePattern> excluded_names = compiled(request.excluded_names);
  std::vector<bool> selected;
  EntryList entries;
  for (const CtestTest& test : tests) {
    const auto matches_name = [&](const NamePattern& regex) { return regex.found_in(test.entry.name); };
    const auto matches_label = [&](const NamePattern& regex) {
      return std::ranges::any_of(test.labels,
                                 [&](const std::string& label) { return regex.found_in(label); });
    };
    selected.push_back(std::ranges::all_of(labels, matches_label) &&
                       std::ranges::none_of(excluded_labels, matches_label) &&
                       (names.empty() || std::ranges::any_of(names, matches_name)) &&
                       std::ranges::none_of(excluded_names, matches_name));
    entries.push_back(&test.entry);
  }
  select_fixtures(entries, selected);
  return selected;
}

std::string why_no_ctest_test(const std::vector<CtestTest>& tests, const CtestRequest& request) {
  const std::string folder = request.folder;
  if (tests.empty())
    return fmt::format("CTest has no tests in {}; a multi-configuration build needs --config", folder);
  std::set<std::string> labels;
  for (const CtestTest& test : tests) labels.insert(test.labels.begin(), test.labels.end());
  return fmt::format(
      "the labels and names that were asked for select none of CTest's {} in {}; its labels are: {}",
      count_of(tests.size(), "test"), folder,
      labels.empty() ? "none" : head_and_tail(join({labels.begin(), labels.end()}, ", "), 1000));
}

}  // namespace

std::vector<Entry> ctest_entries(const CtestRequest& request) {
  std::vector<CtestTest> tests = parse_ctest_listing(ask_ctest(request), request.folder);
  const std::vector<bool> selected = select_ctest_tests(tests, request);
  if (std::ranges::count(selected, true) == 0) throw NoCtestTestSelected(why_no_ctest_test(tests, request));

  for (CtestTest& test : tests) {
    if (!is_executable_file(test.entry.program)) test.entry.program.clear();
  }
  return fold_ctest_tests(std::move(tests), selected, request.variables);
}

}  // namespace sanrun
