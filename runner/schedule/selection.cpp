#include "schedule/selection.hpp"

#include <unordered_set>

#include "text/hash.hpp"

namespace sanrun {

std::uint32_t shard_of(std::string_view test_id, std::uint32_t shard_count) {
  return static_cast<std::uint32_t>(stable_hash(test_id) % shard_count) + 1;
}

void keep_tests_of_entry(std::vector<TestCase>& tests, const Entry& entry) {
  for (const std::string& text : entry.filters) {
    const NameFilter filter(text);
    std::erase_if(tests, [&](const TestCase& test) { return !filter.selects(test.name); });
  }
  if (entry.only_tests)
    std::erase_if(tests, [&](const TestCase& test) { return !entry.only_tests->contains(test.name); });
}

std::size_t select_tests(std::vector<TestCase>& tests, std::string_view binary_name,
                         const Selection& selection) {
  std::unordered_set<std::string_view> selected;
  std::vector<bool> is_taken;
  for (const TestCase& test : tests) {
    const bool is_wanted =
        selection.filter.selects(test.name) && (!selection.names || selection.names->contains(test.name));
    is_taken.push_back(is_wanted && selected.insert(test.name).second &&
                       shard_of(test_id(binary_name, test.name), selection.shard_count) == selection.shard);
  }
  const std::size_t in_all_shards = selected.size();
  std::size_t kept = 0;
  for (std::size_t index = 0; index < tests.size(); ++index) {
    if (is_taken[index]) std::swap(tests[kept++], tests[index]);
  }
  tests.resize(kept);
  return in_all_shards;
}

}  // namespace sanrun
