#include "ctest/folding.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "ctest/test_command.hpp"
#include "frameworks/adapter.hpp"
#include "text/strings.hpp"
#include "text/unique_names.hpp"

namespace sanrun {
namespace {

// gtest_discover_tests sets this pattern. sanrun knows a skip without it, and it would hide failed set-ups.
constexpr std::string_view gtest_skip_pattern = R"(\[  SKIPPED \])";

bool has_own_rules(const Entry& entry) {
  EndingRules rules = entry.ending;
  std::erase(rules.skip_patterns, gtest_skip_pattern);
  return rules != EndingRules();
}

// Skip patterns can be applied to each test. The other rules are about a whole process.
bool can_be_judged_by_test(const Entry& entry, FrameworkFinder& frameworks) {
  EndingRules rules = entry.ending;
  rules.skip_patterns.clear();
  if (rules.skip_code == catch2_skip_code && is_catch2(frameworks.of(entry.program))) rules.skip_code.reset();
  return rules == EndingRules();
}

bool serves_fixture(const Entry& entry) {
  return !entry.constraints.fixtures_set_up.empty() || !entry.constraints.fixtures_cleaned_up.empty();
}

// What sanrun can tell about a test before the binary is listed.
struct Opening {
  std::optional<SingleTest> single;
  Framework framework = Framework::plain;  // if it names a single test
  bool was_one_test = false;               // in result folders from before such entries were opened
};

Opening open_test(CtestTest& test, bool is_awaited, FrameworkFinder& frameworks) {
  Entry& entry = test.entry;
  Entry launched = entry;
  const bool has_launcher = !serves_fixture(entry) && part_from_launcher(launched, frameworks);
  if (!can_be_judged_by_test(launched, frameworks) || (is_awaited && asks_for_report_file(launched))) {
    entry.framework = Framework::plain;
    return {};
  }
  entry = std::move(launched);
  Opening opening{.was_one_test = has_launcher || has_own_rules(entry)};
  if (entry.arguments.empty()) return opening;
  opening.framework = frameworks.of(entry.program);
  opening.was_one_test = opening.was_one_test || opening.framework != Framework::gtest;
  if (!serves_fixture(entry)) opening.single = single_test_of(entry, opening.framework);
  if (!opening.single) return opening;
  const Entry rest{.arguments = opening.single->other_arguments, .variables = entry.variables};
  if (changes_when_opened(rest, *adapter_for(opening.framework))) opening.single.reset();
  return opening;
}

std::vector<Opening> open_tests(std::vector<CtestTest>& tests, const Environment& variables) {
  // By a test that may read what they write. A clean-up waits for every test of its fixture.
  std::set<std::string> awaited;
  for (const CtestTest& test : tests) {
    const Constraints& ties = test.entry.constraints;
    if (ties.fixtures_cleaned_up.empty()) awaited.insert(ties.after.begin(), ties.after.end());
  }
  FrameworkFinder frameworks(variables);
  std::vector<Opening> openings;
  openings.reserve(tests.size());
  std::set<std::pair<std::filesystem::path, std::string>> enabled;
  for (CtestTest& test : tests) {
    const auto& single =
        openings.emplace_back(open_test(test, awaited.contains(test.entry.name), frameworks)).single;
    if (single && !test.is_disabled) enabled.emplace(test.entry.program, lower_case(single->name));
  }
  // In one entry, a test is either disabled or not.
  for (std::size_t index = 0; index < tests.size(); ++index) {
    const CtestTest& test = tests[index];
    std::optional<SingleTest>& single = openings[index].single;
    if (single && test.is_disabled && enabled.contains({test.entry.program, lower_case(single->name)}))
      single.reset();
  }
  return openings;
}

Entry without_its_test(Entry entry, const Opening& opening, const SingleTest& single) {
  entry.arguments = single.other_arguments;
  entry.framework = opening.framework;
  entry.only_tests.emplace();
  std::erase(entry.ending.skip_patterns, gtest_skip_pattern);
  return entry;
}

auto likeness_of(const Entry& entry) {
  return std::tuple(entry.program, entry.launcher, entry.arguments, entry.working_directory, entry.variables,
                    entry.test_seconds, entry.ending, entry.constraints);
}

Entry entry_of_its_own(CtestTest test, const Opening& opening) {
  Entry& entry = test.entry;
  entry.is_one_ctest_test = true;
  entry.was_one_test = opening.was_one_test;
  if (test.is_disabled) entry.disabled_tests = {entry.name};
  if (test.is_disabled) entry.framework = Framework::plain;
  return std::move(entry);
}

}  // namespace

bool narrow_to_ctest_names(Entry& entry, const std::vector<std::string>& names) {
  const auto is_other = [&](const FoldedTest& one) { return std::ranges::count(names, one.ctest_name) == 0; };
  if (std::ranges::all_of(entry.folded_tests, is_other)) return false;
  std::erase_if(entry.folded_tests, is_other);
  std::set<std::string>& tests = entry.only_tests.emplace();
  for (const FoldedTest& one : entry.folded_tests) tests.insert(one.test);
  return true;
}

std::vector<Entry> fold_ctest_tests(std::vector<CtestTest> tests, const std::vector<bool>& selected,
                                    const Environment& variables) {
  const std::vector<Opening> openings = open_tests(tests, variables);
  std::vector<Entry> entries;
  std::vector<bool> is_kept;
  UniqueNames names;
  std::map<decltype(likeness_of(Entry())), std::size_t> folds;
  std::multimap<std::string, std::size_t> entry_of_test;
  for (std::size_t index = 0; index < tests.size(); ++index) {
    CtestTest& test = tests[index];
    const std::string ctest_name = test.entry.name;
    std::size_t position = entries.size();
    const Opening& opening = openings[index];
    if (const auto& single = opening.single) {
      FoldedTest folded{single->name, names.take(ctest_name), test.entry.arguments};
      Entry fold = without_its_test(std::move(test.entry), opening, *single);
      position = folds.try_emplace(likeness_of(fold), position).first->second;
      if (position == entries.size()) {
        fold.name = opening.was_one_test ? "" : names.take(fold.program.filename());
        entries.push_back(std::move(fold));
      }
      Entry& entry = entries[position];
      if (test.is_disabled) entry.disabled_tests.insert(folded.test);
      if (selected[index]) {
        entry.only_tests->insert(folded.test);
        if (opening.was_one_test) entry.former_names.emplace(folded.test, folded.ctest_name);
        entry.folded_tests.push_back(std::move(folded));
      }
    } else {
      test.entry.name = names.take(ctest_name);
      entries.push_back(entry_of_its_own(std::move(test), opening));
    }
    is_kept.resize(entries.size());
    is_kept[position] = is_kept[position] || selected[index];
    entry_of_test.emplace(ctest_name, position);
  }
  // Last, so that they take no name that another entry has in a stored result.
  for (Entry& entry : entries) {
    if (entry.name.empty()) entry.name = names.take(entry.program.filename());
  }

  for (Entry& entry : entries) {
    for (const std::string& test : std::exchange(entry.constraints.after, {})) {
      for (auto [match, end] = entry_of_test.equal_range(test); match != end; ++match) {
        entry.constraints.after.insert(entries[match->second].name);
      }
    }
  }
  std::vector<Entry> kept;
  for (std::size_t position = 0; position < entries.size(); ++position) {
    if (is_kept[position]) kept.push_back(std::move(entries[position]));
  }
  return kept;
}

}  // namespace sanrun
