#include "ctest/listing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ctest/discovery.hpp"
#include "ctest/project_files.hpp"
#include "os/commands.hpp"
#include "os/files.hpp"
#include "os/own_process.hpp"
#include "os/paths.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr double seconds_for_ctest = 900;  // it may start binaries to discover their tests
constexpr std::size_t largest_ctest_listing = std::size_t{2} << 30U;

// ctest runs a folder's custom commands even for a listing. So it is started in a stand-in, which has the
// same tests and the other settings.
std::filesystem::path folder_to_list(const std::filesystem::path& folder, const CtestCustom& custom,
                                     const std::filesystem::path& stand_in) {
  if (custom.commands_before.empty() && custom.commands_after.empty()) return folder;
  const auto literal = [](const std::string& text) { return "[====[" + text + "]====]"; };
  std::string settings;
  for (const std::string& test : custom.ignored_tests)
    settings += fmt::format("list(APPEND CTEST_CUSTOM_TESTS_IGNORE {})\n", literal(test));
  for (const VariableChange& change : custom.variables)
    settings += fmt::format("set({} {})\n", literal("ENV{" + change.name + "}"), literal(change.value));
  write_file(stand_in / "CTestCustom.cmake", settings);
  write_file(stand_in / "CTestTestfile.cmake", fmt::format("subdirs({})\n", literal(folder)));
  return stand_in;
}

std::string ask_ctest(const CtestRequest& request, const CtestCustom& custom,
                      std::vector<std::string> words) {
  const std::string folder = request.folder;
  if (!is_file(request.folder / "CTestTestfile.cmake") && !is_file(request.folder / "DartTestfile.txt")) {
    throw UsageError(fmt::format(
        "--ctest {}: there is no CTestTestfile.cmake; name the folder in which you run ctest", folder));
  }
  const auto ctest = find_program("ctest", request.variables);
  if (!ctest) throw MachineError("--ctest needs the program ctest; install CMake, or put it on PATH");

  const ScratchFolder scratch;
  const std::filesystem::path file = scratch.path() / "tests";
  words.insert(words.begin(), *ctest);
  if (!request.config.empty()) words.insert(words.end(), {"-C", request.config});
  const std::filesystem::path start = folder_to_list(absolute_path(folder), custom, scratch.path());
  ExternalCommand command{redirected_command(words, start, file), request.variables};
  CommandResult result = run_commands({command}, seconds_for_ctest).front();
  while (!is_clean_exit(result.ending) && add_libraries_for_discovery(result.output, command.variables))
    result = run_commands({command}, seconds_for_ctest).front();
  if (!is_clean_exit(result.ending)) {
    const std::optional<std::string> moved = describe_moved_build(request.folder);
    throw MachineError(fmt::format("ctest {} as it listed the tests in {}:\n{}{}", describe(result.ending),
                                   folder, head_and_tail(trim(result.output), 1500),
                                   moved ? "\n" + *moved : ""));
  }
  if (std::filesystem::file_size(file) > largest_ctest_listing)
    throw UsageError(
        fmt::format("CTest's list of {} is over the limit of 2 GiB; name a folder below it", folder));
  return read_file(file, largest_ctest_listing);
}

std::vector<CtestTest> tests_listed_with(const CtestRequest& request, const CtestCustom& custom,
                                         std::vector<std::string> flags) {
  flags.emplace_back("--show-only=json-v1");
  return parse_ctest_listing(ask_ctest(request, custom, std::move(flags)), request.folder);
}

}  // namespace

std::vector<CtestTest> list_ctest_tests(const CtestRequest& request, const CtestCustom& custom) {
  std::vector<CtestTest> tests = tests_listed_with(request, custom, {});
  const auto is_built = [](const CtestTest& test) { return test.is_disabled || is_file(test.entry.program); };
  // Those commands may be what builds the tests, so ctest gets to run them after all.
  if (!custom.commands_before.empty() && !std::ranges::all_of(tests, is_built))
    return tests_listed_with(request, {}, {});
  return tests;
}

std::set<std::string> names_selected_by_ctest(const CtestRequest& request, const CtestCustom& custom) {
  std::set<std::string> names;
  for (const CtestTest& test : tests_listed_with(request, custom, request.selecting_flags))
    names.insert(test.entry.name);
  return names;
}

void require_a_known_configuration(const CtestRequest& request, const CtestCustom& custom,
                                   std::size_t tests_listed) {
  static const Regex total_line(R"(^Total Tests: (\d+)$)");
  const std::string listing = ask_ctest(request, custom, {"-N"});
  const auto match = total_line.search(listing);
  const std::size_t total = match ? parse_integer<std::size_t>(match->at(1)).value_or(0) : 0;
  if (total <= tests_listed) return;
  throw UsageError(fmt::format(
      "{} is a build with several configurations, and {} cannot run {}; name the one that you built, as in "
      "-C Debug",
      request.folder.string(), count_of(total - tests_listed, "test"),
      request.config.empty() ? "without one" : fmt::format("in '{}'", request.config)));
}

}  // namespace sanrun
