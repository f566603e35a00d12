#include "ctest/folding.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "binary/binary_info.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"
#include "text/unique_names.hpp"

namespace sanrun {
namespace {

// gtest_discover_tests sets this pattern. sanrun knows a skip without it, and it would hide failed set-ups.
bool is_judged_by_framework(const Entry& entry) {
  EndingRules rules = entry.ending;
  std::erase(rules.skip_patterns, R"(\[  SKIPPED \])");
  return rules == EndingRules();
}

std::optional<std::string> single_test_of(const Entry& entry) {
  const Constraints& constraints = entry.constraints;
  if (!constraints.fixtures_set_up.empty() || !constraints.fixtures_cleaned_up.empty()) return std::nullopt;
  const bool was_discovered = std::ranges::count(entry.arguments, "--gtest_also_run_disabled_tests") > 0;
  std::optional<std::string> name;
  for (std::string_view argument : entry.arguments) {
    if (!consume(argument, "--gtest_filter=")) continue;
    if (name || !contains(argument, ".") || argument.starts_with('-') ||
        argument.find_first_of(was_discovered ? "*?:" : "*?:-") != std::string_view::npos) {
      return std::nullopt;
    }
    name = argument;
  }
  return name;
}

Entry without_its_test(Entry entry) {
  std::erase_if(entry.arguments, [](const std::string& argument) {
    return argument.starts_with("--gtest_filter=") || argument.starts_with("--gtest_output=");
  });
  entry.framework = Framework::gtest;
  entry.only_tests.emplace();
  entry.ending = {};
  return entry;
}

auto likeness_of(const Entry& entry) {
  return std::tuple(entry.program, entry.arguments, entry.working_directory, entry.variables,
                    entry.test_seconds, entry.constraints);
}

Entry entry_of_its_own(CtestTest test) {
  Entry& entry = test.entry;
  entry.is_one_ctest_test = true;
  if (test.is_disabled) entry.disabled_tests = {entry.name};
  if (test.is_disabled || !is_judged_by_framework(entry)) entry.framework = Framework::plain;
  return std::move(entry);
}

}  // namespace

std::vector<Entry> fold_ctest_tests(std::vector<CtestTest> tests, const std::vector<bool>& selected,
                                    const Environment& variables) {
  std::map<std::filesystem::path, bool> known;
  const auto is_googletest = [&](const std::filesystem::path& program) {
    if (!known.contains(program) && !program.empty())
      known[program] = detect_framework(read_binary(program, folders_in(variables, "LD_LIBRARY_PATH"))) ==
                       Framework::gtest;
    return known[program];
  };
  std::vector<Entry> entries;
  std::vector<bool> is_kept;
  UniqueNames names;
  std::map<decltype(likeness_of(Entry())), std::size_t> folds;
  std::multimap<std::string, std::size_t> entry_of_test;
  for (std::size_t index = 0; index < tests.size(); ++index) {
    CtestTest& test = tests[index];
    const std::string ctest_name = test.entry.name;
    std::size_t position = entries.size();
    const auto single = single_test_of(test.entry);
    if (single && is_judged_by_framework(test.entry) && is_googletest(test.entry.program)) {
      Entry fold = without_its_test(std::move(test.entry));
      position = folds.try_emplace(likeness_of(fold), position).first->second;
      if (position == entries.size()) {
        fold.name = names.take(fold.program.filename());
        entries.push_back(std::move(fold));
      }
      if (selected[index]) entries[position].only_tests->insert(*single);
      if (test.is_disabled) entries[position].disabled_tests.insert(*single);
    } else {
      test.entry.name = names.take(ctest_name);
      entries.push_back(entry_of_its_own(std::move(test)));
    }
    is_kept.resize(entries.size());
    is_kept[position] = is_kept[position] || selected[index];
    entry_of_test.emplace(ctest_name, position);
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
