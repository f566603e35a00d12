#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "frameworks/catalog.hpp"
#include "plan/schedule.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

std::vector<TestCase> tests_with_random_names(std::size_t count) {
  constexpr std::string_view letters = "abcDEF *";
  std::mt19937 random(count);
  std::vector<TestCase> tests(count);
  for (TestCase& test : tests) {
    test.name = std::to_string(random() % 1000);
    for (std::size_t size = 1 + (random() % 6); size > 0; --size)
      test.name += letters[random() % letters.size()];
    test.name += ".";
  }
  return tests;
}

TEST(CatalogCover, BatchesOfALargeBinaryTakeFewPatternsThatSelectJustThem) {
  std::vector<TestCase> listed = tests_with_random_names(5000);
  const Catalog catalog(listed, false);
  const TestList tests(listed, 0);
  Schedule::Work work{.dealt_by_name = &tests};
  for (TestIndex test = 0; test < tests.end(); ++test) work.tests.push_back(test);
  Schedule schedule(2, false);
  schedule.add_binary(work);

  std::size_t dealt = 0;
  while (const auto batch = schedule.next(1)) {
    std::vector<std::string_view> names;
    for (const TestIndex test : batch->tests) names.emplace_back(tests[test].name);
    const Catalog::Cover cover = catalog.cover(names);
    std::set<std::string_view> selected(cover.names.begin(), cover.names.end());
    for (const TestCase& test : tests.all()) {
      const std::string name = lower_case(catalog.framework_name(test.name));
      if (std::ranges::any_of(cover.prefixes,
                              [&](const std::string& prefix) { return name.starts_with(prefix); }))
        selected.insert(test.name);
    }
    EXPECT_EQ(selected, std::set(names.begin(), names.end()));
    EXPECT_LT(cover.prefixes.size() + cover.names.size(), 200U);
    dealt += names.size();
  }
  EXPECT_EQ(dealt, listed.size());
}

}  // namespace
}  // namespace sanrun
