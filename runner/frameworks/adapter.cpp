#include "frameworks/adapter.hpp"

#include <algorithm>

namespace sanrun {

std::unique_ptr<Adapter> adapter_for(Framework framework, const CaseRules& cases) {
  switch (framework) {
    case Framework::gtest:
      return gtest_adapter();
    case Framework::catch2:
    case Framework::catch2_v2:
    case Framework::catch2_v3:
      return catch2_adapter(framework == Framework::catch2_v2);
    case Framework::doctest:
      return doctest_adapter();
    case Framework::boost:
      return boost_adapter();
    case Framework::cases:
      return cases_adapter(cases);
    case Framework::plain:
      break;
  }
  return nullptr;
}

std::size_t names_in_one_argument(const std::vector<TestCase>& tests) {
  std::size_t longest = 0;
  for (const TestCase& test : tests) longest = std::max(longest, test.name.size());
  return std::max<std::size_t>(1, longest_argument / (longest + 1));
}

std::size_t Adapter::largest_batch(const std::vector<TestCase>& tests,
                                   bool /*probe_installs_filters*/) const {
  return names_in_one_argument(tests);
}

bool changes_when_opened(const Entry& entry, const Adapter& adapter) {
  const auto is_set = [&](std::string_view name) { return sets_variable(entry, name); };
  const auto is_given = [&](std::string_view word) { return std::ranges::count(entry.arguments, word) > 0; };
  const auto is_needed = [&](const std::string& word) { return !adapter.can_do_without(word); };
  return std::ranges::any_of(adapter.traits().selecting_variables, is_set) ||
         std::ranges::any_of(adapter.traits().selecting_arguments, is_given) ||
         std::ranges::any_of(adapter.sort_arguments(entry.arguments, {}).dropped, is_needed);
}

}  // namespace sanrun
