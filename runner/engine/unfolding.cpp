#include "engine/unfolding.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "text/name_filter.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

// The catalog calls the second of two tests with one name "NAME #2".
std::string_view without_number(std::string_view name) {
  const std::size_t mark = name.rfind(" #");
  const bool is_numbered = mark != std::string_view::npos && parse_integer<unsigned>(name.substr(mark + 2));
  return is_numbered ? name.substr(0, mark) : name;
}

// Takes out those whose name, as a pattern, would also select a test that no entry names.
std::vector<FoldedTest> remove_wider_patterns(std::vector<FoldedTest>& folded,
                                              const std::vector<TestCase>& listed) {
  std::set<std::string> unnamed;
  for (const TestCase& test : listed) unnamed.insert(lower_case(without_number(test.name)));
  for (const FoldedTest& one : folded) unnamed.erase(lower_case(one.test));
  const auto is_wider = [&](const FoldedTest& one) {
    const std::string pattern = lower_case(one.test);
    return pattern.find_first_of("*?") != std::string::npos &&
           std::ranges::any_of(unnamed, [&](const std::string& name) { return glob_matches(pattern, name); });
  };
  std::vector<FoldedTest> wider;
  std::ranges::copy_if(folded, std::back_inserter(wider), is_wider);
  std::erase_if(folded, is_wider);
  return wider;
}

// In Catch2 and doctest, a name selects every test that has it, in upper or lower case.
// Returns those that select none, such as a hidden test or an argument for main, or that select more.
std::vector<FoldedTest> select_listed_tests(Entry& entry, std::vector<FoldedTest> folded,
                                            const std::vector<TestCase>& listed) {
  const std::vector<FoldedTest> wider = remove_wider_patterns(folded, listed);
  std::map<std::string, const FoldedTest*, std::less<>> by_name;
  for (const FoldedTest& one : folded) by_name.emplace(one.test, &one);
  for (const FoldedTest& one : folded) by_name.emplace(lower_case(one.test), &one);
  std::set<std::string> found;
  std::set<std::string>& selected = entry.only_tests.emplace();
  for (const TestCase& test : listed) {
    auto match = by_name.find(test.name);
    if (match == by_name.end()) match = by_name.find(lower_case(test.name));
    if (match == by_name.end()) match = by_name.find(lower_case(without_number(test.name)));
    if (match == by_name.end()) continue;
    const FoldedTest& one = *match->second;
    selected.insert(test.name);
    found.insert(lower_case(one.test));
    entry.former_names.emplace(test.name, one.ctest_name);
    if (entry.disabled_tests.contains(one.test)) entry.disabled_tests.insert(test.name);
  }
  std::erase_if(folded, [&](const FoldedTest& one) { return found.contains(lower_case(one.test)); });
  folded.insert(folded.end(), wider.begin(), wider.end());
  return folded;
}

// Without what grows with the number of its tests.
Target plain_copy_of(Target target) {
  target.entry.only_tests.reset();
  target.entry.former_names.clear();
  target.entry.disabled_tests.clear();
  target.entry.is_one_ctest_test = true;
  // In the place of CMake's pattern, which would also hide a failure.
  if (target.framework == Framework::gtest) target.entry.skip_output.emplace_back("[  SKIPPED ]");
  target.make_plain();
  return target;
}

std::vector<Target> unfolded_targets(Target& fold, const Listing& listing) {
  std::vector<FoldedTest> folded = std::exchange(fold.entry.folded_tests, {});
  // GoogleTest passes when it has no test of that name, so a lost one stays to be reported.
  if (folded.empty() || listing.problem || (!listing.is_shut && fold.framework == Framework::gtest))
    return {};
  if (!listing.is_shut) folded = select_listed_tests(fold.entry, std::move(folded), listing.tests);
  const Target plain = plain_copy_of(fold);
  std::vector<Target> targets;
  for (FoldedTest& one : folded) {
    Target& target = targets.emplace_back(plain);
    target.name = target.entry.name = one.ctest_name;
    target.arguments.passed_on = target.entry.arguments = std::move(one.arguments);
    if (fold.entry.disabled_tests.contains(one.test)) target.entry.disabled_tests = {target.name};
    if (targets.size() > 1) target.warnings.clear();
  }
  return targets;
}

}  // namespace

void unfold_unlisted_tests(std::vector<Target>& targets, std::vector<Listing>& listings) {
  std::multimap<std::string, std::string> parts_of_folds;
  for (std::size_t index = 0, count = targets.size(); index < count; ++index) {
    const std::string name = targets[index].entry.name;
    std::vector<Target> parts = unfolded_targets(targets[index], listings[index]);
    bool is_empty = listings[index].is_shut || targets[index].entry.only_tests == std::set<std::string>();
    for (Target& part : parts) {
      parts_of_folds.emplace(name, part.entry.name);
      const std::size_t place = std::exchange(is_empty, false) ? index : targets.size();
      targets.resize(std::max(targets.size(), place + 1));
      listings.resize(targets.size());
      listings[place] = listing_of_plain_program(part);
      targets[place] = std::move(part);
    }
  }
  for (Target& target : targets) {
    std::set<std::string>& after = target.entry.constraints.after;
    for (const std::string& name : std::set(after)) {
      if (name == target.entry.name) continue;
      for (auto [part, end] = parts_of_folds.equal_range(name); part != end; ++part)
        after.insert(part->second);
    }
  }
}

}  // namespace sanrun
