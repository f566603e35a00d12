// Whatever the entries, the filter and the timings, the shards hold each selected test exactly once.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "plan/selection.hpp"

namespace sanrun {
namespace {

struct RandomProject {
  std::vector<Entry> entries;
  std::vector<std::vector<TestCase>> tests;  // by entry
};

// Plain binaries, and CTest's entries, some of which set up a fixture or wait for another.
RandomProject random_project(std::mt19937& random) {
  RandomProject project;
  for (auto count = 1 + (random() % 6); count > 0; --count) {
    Entry entry{.name = "entry" + std::to_string(count), .is_one_ctest_test = random() % 2 == 0};
    if (!project.entries.empty() && random() % 3 == 0) {
      Entry& earlier = project.entries[random() % project.entries.size()];
      entry.constraints.after.insert(earlier.name);
      if (random() % 2 == 0)
        earlier.constraints.fixtures_set_up = entry.constraints.fixtures_required = {earlier.name};
    }
    project.entries.push_back(entry);
    std::vector<TestCase>& tests = project.tests.emplace_back(random() % (random() % 4 == 0 ? 150 : 8));
    for (TestCase& test : tests) test.name = "S.T" + std::to_string(random() % 1000);
  }
  return project;
}

// With gaps, ties, zeros and a heavy tail.
Timings random_timings(const RandomProject& project, std::mt19937& random) {
  const auto seconds = [&] {
    return random() % 4 == 0 ? 0 : static_cast<double>(1U << (random() % 20)) / 1000;
  };
  Timings timings;
  for (std::size_t index = 0; index < project.entries.size(); ++index) {
    if (random() % 4 == 0) continue;
    BinaryTimings& known = timings[project.entries[index].name];
    known.startup_seconds = seconds();
    for (const TestCase& test : project.tests[index]) {
      if (random() % 5 != 0) known.test_seconds[test.name] = seconds();
    }
  }
  return timings;
}

using TakenTests = std::multiset<std::pair<std::string, std::string>>;  // entry and test

// As one machine would, whose binaries list their tests in an order of their own.
std::pair<TakenTests, ShardPlan> taken_by(RandomProject project, const Selection& selection,
                                          std::mt19937& random) {
  std::vector<ListedEntry> listed;
  for (std::size_t index = 0; index < project.entries.size(); ++index) {
    const Entry& entry = project.entries[index];
    std::vector<TestCase>& tests = project.tests[index];
    std::ranges::shuffle(tests, random);
    listed.push_back({&entry, entry.name, &tests, stays_whole(entry, tests.size())});
  }
  ShardPlan plan = select_tests(listed, selection);
  TakenTests taken;
  for (const ListedEntry& one : listed) {
    for (const TestCase& test : *one.tests) taken.emplace(one.name, test.name);
  }
  return {taken, plan};
}

void expect_ties_to_hold(const RandomProject& project,
                         std::map<std::string, std::set<std::uint32_t>> shards_of_entry) {
  for (std::size_t index = 0; index < project.entries.size(); ++index) {
    const Entry& entry = project.entries[index];
    if (entry.constraints.after.empty() && !stays_whole(entry, project.tests[index].size())) continue;
    std::set<std::uint32_t> shards = shards_of_entry[entry.name];
    for (const std::string& other : entry.constraints.after)
      shards.insert(shards_of_entry[other].begin(), shards_of_entry[other].end());
    EXPECT_LE(shards.size(), 1U) << entry.name;
  }
}

TEST(Shards, AlwaysPartitionTheSelection) {
  for (unsigned seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const RandomProject project = random_project(random);
    Selection selection{.filter = NameFilter(seed % 3 == 0 ? "*1*-*7" : "")};
    if (seed % 2 == 0) selection.timings = random_timings(project, random);
    const auto [all, unsharded] = taken_by(project, selection, random);

    selection.shard_count = static_cast<std::uint32_t>(1 + (random() % (seed % 10 < 2 ? 40 : 6)));
    TakenTests together;
    std::set<std::string> splits;
    std::map<std::string, std::set<std::uint32_t>> shards_of_entry;
    for (selection.shard = 1; selection.shard <= selection.shard_count; ++selection.shard) {
      const auto [taken, plan] = taken_by(project, selection, random);
      EXPECT_EQ(plan.loads.at(selection.shard - 1).tests, taken.size());
      EXPECT_EQ(plan.list_digest, unsharded.list_digest);
      splits.insert(plan.split_digest);
      together.insert(taken.begin(), taken.end());
      for (const auto& [entry, test] : taken) shards_of_entry[entry].insert(selection.shard);
    }
    EXPECT_EQ(together, all);
    EXPECT_EQ(std::ranges::adjacent_find(together), together.end());
    EXPECT_EQ(splits.size(), 1U);
    expect_ties_to_hold(project, shards_of_entry);
  }
}

}  // namespace
}  // namespace sanrun
