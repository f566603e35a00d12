#include "ctest/project_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "model/error.hpp"
#include "os/commands.hpp"
#include "os/files.hpp"
#include "os/own_process.hpp"
#include "os/paths.hpp"
#include "text/printable.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t largest_project_file = std::size_t{1} << 30U;
constexpr double seconds_for_custom_files = 60;

// It runs in the build folder, and leaves its answers beside itself.
constexpr std::string_view custom_script = R"(
set(sanrun_answers "${CMAKE_CURRENT_LIST_DIR}")
execute_process(COMMAND /usr/bin/env -0 OUTPUT_FILE "${sanrun_answers}/old-variables")
include("${CMAKE_CURRENT_BINARY_DIR}/CTestCustom.cmake" OPTIONAL)
include("${CMAKE_CURRENT_BINARY_DIR}/CTestCustom.ctest" OPTIONAL)
execute_process(COMMAND /usr/bin/env -0 OUTPUT_FILE "${sanrun_answers}/new-variables")
foreach(when PRE POST)
  foreach(command ${CTEST_CUSTOM_${when}_TEST})
    file(APPEND "${sanrun_answers}/${when}" "${command}\n")
  endforeach()
endforeach()
foreach(test ${CTEST_CUSTOM_TESTS_IGNORE})
  file(APPEND "${sanrun_answers}/ignored" "${test}\n")
endforeach()
)";

std::vector<std::string> pieces_of_file(const std::filesystem::path& file, char separator) {
  if (!is_file(file)) return {};
  const std::string text = read_file(file, largest_project_file);
  const std::vector<std::string_view> pieces = split(text, separator);
  return {pieces.begin(), pieces.end()};
}

// The argument of a line such as: subdirs("tests")
std::optional<std::string_view> last_argument_after(std::string_view start, std::string_view line) {
  line = trim(line);
  if (!consume(line, start) || !line.ends_with(')')) return std::nullopt;
  line.remove_suffix(1);
  if (line.ends_with('"') && consume(line, "\"") && !line.empty()) line.remove_suffix(1);
  return line;
}

std::vector<VariableChange> changes_between(const std::vector<std::string>& old_assignments,
                                            const std::vector<std::string>& new_assignments) {
  const auto by_name = [](const std::vector<std::string>& assignments) {
    Environment variables;
    for (std::string_view rest : assignments) {
      const std::string name(take_until(rest, '='));
      variables[name] = rest;
    }
    return variables;
  };
  const Environment before = by_name(old_assignments);
  const Environment after = by_name(new_assignments);
  std::vector<VariableChange> changes;
  for (const auto& [name, value] : before) {
    if (!after.contains(name)) changes.push_back({name, "", VariableChange::Operation::unset});
  }
  for (const auto& [name, value] : after) {
    if (value_of(before, name) != value) changes.push_back({name, value});
  }
  return changes;
}

// Calls `visit` with each line of each CTestTestfile.cmake here and below, and that file's folder.
template <typename Visit>
void for_each_line_of_test_files(const std::filesystem::path& folder, Visit visit) {
  std::set<std::filesystem::path> seen;
  for (std::vector<std::filesystem::path> open{folder}; !open.empty();) {
    const std::filesystem::path next = real_path(open.back());
    open.pop_back();
    if (!seen.insert(next).second) continue;
    for (const std::string& line : pieces_of_file(next / "CTestTestfile.cmake", '\n')) {
      if (const auto below = last_argument_after("subdirs(", line)) open.push_back(next / *below);
      visit(line, next);
    }
  }
}

bool script_sets_variables(const std::filesystem::path& file) {
  static const Regex sets(R"(^[ \t]*(?i:(un)?set)[ \t]*\(\s*"?ENV\{)");
  return is_file(file) && sets.found_in(read_file(file, largest_project_file));
}

std::optional<std::string> folder_as_configured(const std::filesystem::path& folder) {
  for (const std::string& line : pieces_of_file(folder / "CTestTestfile.cmake", '\n')) {
    std::string_view rest = line;
    if (consume(rest, "# Build directory: ")) return std::string(trim(rest));
  }
  return std::nullopt;
}

bool is_utf8(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == '\x7f'; }, ' ');
  return printable(text) == text;
}

}  // namespace

TestFileFacts read_test_files(const std::filesystem::path& folder) {
  static const Regex about_test(
      R"re(^\s*(?:add_test|set_tests_properties)\((?|\[=*\[(.*?)\]=*\]|"([^"]*)"|(\S+)))re");
  TestFileFacts facts;
  for_each_line_of_test_files(folder, [&](const std::string& line, const std::filesystem::path& here) {
    if (contains(line, " NOT_AVAILABLE)")) facts.has_tests_by_configuration = true;
    const auto script = last_argument_after("include(", line);
    if (script && !facts.script_that_sets_variables && script_sets_variables(here / *script))
      facts.script_that_sets_variables = here / *script;
    if (is_utf8(line)) return;
    if (const auto match = about_test.search(line)) facts.tests_not_in_utf8.insert(printable(match->at(1)));
  });
  return facts;
}

std::optional<std::string> describe_moved_build(const std::filesystem::path& folder) {
  static const Regex with_command(R"(^\s*(?:add_test|include)\()");
  const std::optional<std::string> former = folder_as_configured(folder);
  if (!former || real_path(*former) == real_path(folder)) return std::nullopt;
  bool is_named = false;
  for_each_line_of_test_files(folder, [&](const std::string& line, const std::filesystem::path&) {
    const auto follows = [&](const char* opening) { return contains(line, opening + *former + "/"); };
    is_named =
        is_named || (with_command.found_in(line) && std::ranges::any_of(std::array{"\"", "[", "="}, follows));
  });
  if (!is_named) return std::nullopt;
  return fmt::format(
      "{} was configured as {}, and CTest's files still name that folder; put the build or a link to it "
      "there, or configure an empty folder",
      folder.string(), *former);
}

std::optional<std::filesystem::path> resource_spec_of_project(const std::filesystem::path& folder) {
  for (const std::string& line : pieces_of_file(folder / "CTestTestfile.cmake", '\n')) {
    const auto file = last_argument_after("set(CTEST_RESOURCE_SPEC_FILE ", line);
    if (file && !file->empty()) return absolute_path(folder / *file);
  }
  return std::nullopt;
}

std::optional<double> test_seconds_of_project(const std::filesystem::path& folder) {
  const std::filesystem::path newer = folder / "CTestConfiguration.ini";
  for (const std::string& line :
       pieces_of_file(is_file(newer) ? newer : folder / "DartConfiguration.tcl", '\n')) {
    std::string_view value = line;
    if (!consume(value, "TimeOut:")) continue;
    if (const int seconds = parse_integer<int>(trim(value)).value_or(0); seconds > 0) return seconds;
  }
  return std::nullopt;
}

CtestCustom read_ctest_custom(const std::filesystem::path& folder, const Environment& variables) {
  if (!is_file(folder / "CTestCustom.cmake") && !is_file(folder / "CTestCustom.ctest")) return {};
  const auto cmake = find_program("cmake", variables);
  if (!cmake) {
    throw MachineError(
        fmt::format("the CTestCustom file in {} takes the program cmake; put it on PATH", folder.string()));
  }
  const ScratchFolder scratch;
  const std::filesystem::path script = scratch.path() / "read.cmake";
  write_file(script, custom_script);
  const auto words =
      redirected_command({*cmake, "-P", script}, absolute_path(folder), scratch.path() / "printed");
  const CommandResult result = run_commands({{words, variables}}, seconds_for_custom_files).front();
  if (!is_clean_exit(result.ending)) {
    throw MachineError(fmt::format("cmake {} as it read the CTestCustom file in {}:\n{}",
                                   describe(result.ending), folder.string(),
                                   head_and_tail(trim(result.output), 1500)));
  }
  return {pieces_of_file(scratch.path() / "PRE", '\n'), pieces_of_file(scratch.path() / "POST", '\n'),
          pieces_of_file(scratch.path() / "ignored", '\n'),
          changes_between(pieces_of_file(scratch.path() / "old-variables", '\0'),
                          pieces_of_file(scratch.path() / "new-variables", '\0'))};
}

}  // namespace sanrun
