#include "plan/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

#include "model/error.hpp"
#include "plan/fixtures.hpp"
#include "plan/named_tests.hpp"

namespace sanrun {
namespace {

template <typename Keeps>
void keep_tests(std::vector<TestCase>& tests, Keeps keeps) {
  std::vector<bool> is_kept;
  is_kept.reserve(tests.size());
  for (const TestCase& test : tests) is_kept.push_back(keeps(test));
  std::size_t kept = 0;
  for (std::size_t index = 0; index < tests.size(); ++index) {
    if (is_kept[index]) std::swap(tests[kept++], tests[index]);
  }
  tests.resize(kept);
}

void keep_tests_of_entry(std::vector<TestCase>& tests, const Entry& entry) {
  if (entry.only_tests) {
    // One that CTest has and the listing lacks is asked for all the same, and cannot pass unless it runs.
    std::set<std::string> unlisted = *entry.only_tests;
    keep_tests(tests, [&](const TestCase& test) { return unlisted.erase(test.name) != 0; });
    for (const std::string& name : unlisted) tests.push_back({.name = name});
  }
  for (const std::string& text : entry.filters) {
    const NameFilter filter(text);
    keep_tests(tests, [&](const TestCase& test) { return filter.selects(test.name); });
  }
  boost::unordered_flat_set<std::string_view> seen;
  seen.reserve(tests.size());
  keep_tests(tests, [&](const TestCase& test) { return seen.insert(test.name).second; });
}

void keep_wanted_tests(const std::vector<ListedEntry>& listed, const EntryList& entries,
                       const Selection& selection) {
  for (const ListedEntry& one : listed) keep_tests_of_entry(*one.tests, *one.entry);
  const NamedTests named(selection.patterns, listed);
  if (selection.has_every_listing) named.require_a_match_for_each(listed);
  const auto is_wanted_in = [&](const ListedEntry& one) {
    return [&, binary = std::string_view(one.name)](const TestCase& test) {
      const auto& names = selection.names;
      return selection.filter.selects(test.name) &&
             (!names || names->contains(test.name) || names->contains(test_id(binary, test.name))) &&
             (selection.patterns.empty() || named.selects(binary, test.name));
    };
  };
  std::vector<bool> is_wanted_itself;
  is_wanted_itself.reserve(listed.size());
  for (const ListedEntry& one : listed)
    is_wanted_itself.push_back(std::ranges::any_of(*one.tests, is_wanted_in(one)));
  std::vector<bool> is_needed = is_wanted_itself;
  select_fixtures(entries, is_needed);
  for (std::size_t index = 0; index < listed.size(); ++index) {
    if (is_wanted_itself[index] || !is_needed[index])
      keep_tests(*listed[index].tests, is_wanted_in(listed[index]));
  }
}

// A name must fit in one of the probe's messages and in one argument, and thousands in a line of the journal.
void refuse_long_names(const ListedEntry& listed) {
  constexpr std::size_t longest_name = 16'000;
  for (const TestCase& test : *listed.tests) {
    if (test.name.size() <= longest_name) continue;
    throw UsageError(
        fmt::format("the name of the test '{:.80}...' in {:.80} has {} bytes, over the limit of {}; shorten "
                    "it, or leave it out with --filter",
                    test.name, listed.name, test.name.size(), longest_name));
  }
}

std::optional<double> seconds_as_one_test(const Timings& timings, const std::string& name) {
  const auto program = timings.find(name);
  if (program == timings.end() || program->second.test_seconds.size() != 1) return std::nullopt;
  const auto& [test, seconds] = *program->second.test_seconds.begin();
  return test == name ? std::optional(seconds) : std::nullopt;
}

}  // namespace

void add_former_timings(const std::vector<ListedEntry>& listed, Timings& timings) {
  for (const ListedEntry& one : listed) {
    const std::string name(one.name);
    for (const auto& [test, former] : one.entry->former_names) {
      if (const auto seconds = seconds_as_one_test(timings, former))
        timings[name].test_seconds.try_emplace(test, *seconds);
    }
    const auto seconds = seconds_as_one_test(timings, name);
    if (!seconds || !one.entry->was_one_test) continue;
    timings[name].test_seconds.clear();
    for (const TestCase& test : *one.tests)
      timings[name].test_seconds[test.name] = *seconds / static_cast<double>(one.tests->size());
  }
}

ShardPlan select_tests(const std::vector<ListedEntry>& listed, const Selection& selection) {
  EntryList entries;
  for (const ListedEntry& one : listed) entries.push_back(one.entry);
  keep_wanted_tests(listed, entries, selection);
  std::ranges::for_each(listed, refuse_long_names);
  ShardPlan plan =
      plan_shards(listed, selection.shard_count, selection.timings ? &*selection.timings : nullptr);
  for (std::size_t index = 0; index < listed.size(); ++index) {
    auto shard = plan.shards[index].begin();
    keep_tests(*listed[index].tests, [&](const TestCase&) { return *shard++ == selection.shard; });
    listed[index].tests->shrink_to_fit();
  }
  return plan;
}

}  // namespace sanrun
