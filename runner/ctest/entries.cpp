#include "ctest/entries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "ctest/cost_data.hpp"
#include "ctest/custom_commands.hpp"
#include "ctest/folding.hpp"
#include "ctest/listing.hpp"
#include "ctest/project_files.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "plan/fixtures.hpp"
#include "text/regex.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"
#include "text/suggestion.hpp"

namespace sanrun {
namespace {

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

std::vector<bool> select_ctest_tests(const std::vector<CtestTest>& tests, const CtestRequest& request,
                                     const CtestCustom& custom) {
  const std::vector<NamePattern> labels = compiled(request.labels);
  const std::vector<NamePattern> excluded_labels = compiled(request.excluded_labels);
  const std::vector<NamePattern> names = compiled(request.names);
  const std::vector<NamePattern> excluded_names = compiled(request.excluded_names);
  const bool has_flags = !request.selecting_flags.empty();
  const std::set<std::string> by_flags =
      has_flags ? names_selected_by_ctest(request, custom) : std::set<std::string>();
  std::vector<bool> selected;
  EntryList entries;
  for (const CtestTest& test : tests) {
    const auto matches_name = [&](const NamePattern& regex) { return regex.found_in(test.entry.name); };
    const auto matches_label = [&](const NamePattern& regex) {
      return std::ranges::any_of(test.labels,
                                 [&](const std::string& label) { return regex.found_in(label); });
    };
    selected.push_back((!has_flags || by_flags.contains(test.entry.name)) &&
                       std::ranges::all_of(labels, matches_label) &&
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
  if (tests.empty()) {
    return fmt::format("CTest has no tests in {}; build them first, or give -C if they need a configuration",
                       folder);
  }
  std::set<std::string> labels;
  std::vector<std::string> names;
  for (const CtestTest& test : tests) {
    labels.insert(test.labels.begin(), test.labels.end());
    names.push_back(test.entry.name);
  }
  const std::vector<std::string>& flags = request.selecting_flags;
  std::string hint =
      "its labels are: " +
      (labels.empty() ? "none" : head_and_tail(join({labels.begin(), labels.end()}, ", "), 1000));
  if (flags.size() == 2 && flags.front() == "-R") {
    const auto nearest = nearest_name(flags.back(), names);
    hint = nearest ? fmt::format("did you mean '{}'?", *nearest)
                   : "-R takes a regular expression for the names that 'ctest -N' prints, and --test a glob "
                     "for those of 'sanrun list'";
  }
  return fmt::format(
      "{} none of CTest's {} in {}; {}",
      flags.empty() ? "the labels and names that were asked for select" : shell_command(flags) + " selects",
      count_of(tests.size(), "test"), folder, hint);
}

// A property counts only in a test that would run.
void check_properties(const std::vector<CtestTest>& tests, const std::vector<bool>& selected,
                      CtestNotes& notes) {
  std::map<std::string, std::vector<std::string_view>> tests_by_property;
  for (std::size_t index = 0; index < tests.size(); ++index) {
    const CtestTest& test = tests[index];
    if (!selected[index] || test.is_disabled) continue;
    for (const std::string& property : test.unused_properties)
      tests_by_property[property].push_back(test.entry.name);
  }
  for (const auto& [property, names] : tests_by_property) {
    notes.warnings.push_back(
        fmt::format("sanrun does not apply CTest's property {}, which is set for {}{}", property,
                    names.front(), names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : ""));
  }
}

void warn_of_cycle(const std::vector<Entry>& entries, CtestNotes& notes) {
  EntryList list;
  for (const Entry& entry : entries) list.push_back(&entry);
  std::vector<std::string> names;
  for (const std::size_t index : find_cycle(list)) names.push_back(entries[index].name);
  if (names.empty()) return;
  notes.warnings.push_back(fmt::format(
      "these tests wait for each other, so none can start: {} -> {}; check their DEPENDS and fixtures",
      join(names, " -> "), names.front()));
}

// ctest starts programs with execvp, which hands a file of an unknown format to the shell.
void give_bare_scripts_a_shell(std::vector<CtestTest>& tests) {
  const std::filesystem::path shell = find_program("sh", {{"PATH", default_program_path}}).value_or("");
  std::map<std::filesystem::path, std::string> first_bytes;
  for (CtestTest& test : tests) {
    Entry& entry = test.entry;
    if (!is_executable_file(entry.program)) continue;
    const auto [start, is_new] = first_bytes.try_emplace(entry.program);
    if (is_new) start->second = read_file(entry.program, 4);
    if (start->second.starts_with("#!") || start->second == "\177ELF") continue;
    entry.arguments.insert(entry.arguments.begin(), std::exchange(entry.program, shell));
  }
}

std::vector<Entry> with_project_settings(std::vector<Entry> entries, const CtestRequest& request,
                                         CtestCustom custom) {
  if (!request.config.empty()) custom.variables.push_back({"CMAKE_CONFIG_TYPE", request.config});
  add_times_under_ctest(entries, request.folder);
  add_custom_commands(entries, custom, request);
  const auto seconds = request.test_seconds ? request.test_seconds : test_seconds_of_project(request.folder);
  for (Entry& entry : entries) {
    entry.variables.insert(entry.variables.begin(), custom.variables.begin(), custom.variables.end());
    if (!entry.test_seconds) entry.test_seconds = seconds;
  }
  return entries;
}

}  // namespace

std::vector<Entry> ctest_entries(const CtestRequest& request, CtestNotes& notes) {
  const CtestCustom custom = read_ctest_custom(request.folder, request.variables);
  std::vector<CtestTest> tests = list_ctest_tests(request, custom);
  const TestFileFacts facts = read_test_files(request.folder);
  if (facts.has_tests_by_configuration) require_a_known_configuration(request, custom, tests.size());
  const std::vector<bool> selected = select_ctest_tests(tests, request, custom);
  if (std::ranges::count(selected, true) == 0) throw NoCtestTestSelected(why_no_ctest_test(tests, request));
  check_properties(tests, selected, notes);
  if (auto moved = describe_moved_build(request.folder)) notes.warnings.push_back(std::move(*moved));
  if (const auto& script = facts.script_that_sets_variables) {
    notes.warnings.push_back(fmt::format(
        "what {} does with set(ENV{{...}}) does not reach the tests; use the ENVIRONMENT property, or --env",
        script->string()));
  }
  if (const auto& names = facts.tests_not_in_utf8; !names.empty()) {
    notes.warnings.push_back(
        fmt::format("ctest's list garbles bytes that are not UTF-8, so the command or a property is wrong "
                    "for {}; run such tests with ctest",
                    head_and_tail(join({names.begin(), names.end()}, ", "), 1000)));
  }
  if (!notes.resource_spec_file) notes.resource_spec_file = resource_spec_of_project(request.folder);

  give_bare_scripts_a_shell(tests);
  for (CtestTest& test : tests) {
    if (!is_executable_file(test.entry.program)) test.entry.program.clear();
  }
  std::vector<Entry> entries = fold_ctest_tests(std::move(tests), selected, request.variables);
  warn_of_cycle(entries, notes);
  return with_project_settings(std::move(entries), request, custom);
}

}  // namespace sanrun
