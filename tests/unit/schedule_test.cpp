#include "plan/schedule.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "plan/resources.hpp"
#include "plan/selection.hpp"

namespace sanrun {
namespace {

using Indexes = std::vector<TestIndex>;
using BatchSizes = std::vector<std::size_t>;

Indexes index_range(std::size_t count, TestIndex first = 0) {
  Indexes tests(count);
  std::iota(tests.begin(), tests.end(), first);
  return tests;
}

// Each batch ends before the next is asked for.
BatchSizes batch_sizes(Schedule& schedule, double startup_seconds = 1, double seconds_a_test = 0.01) {
  BatchSizes sizes;
  while (const auto batch = schedule.next(1)) {
    sizes.push_back(batch->tests.size());
    schedule.finished(batch->binary, sizes.back(), startup_seconds,
                      seconds_a_test * static_cast<double>(sizes.back()));
  }
  return sizes;
}

Batch next_batch(Schedule& schedule, std::size_t idle_workers = 1) {
  return schedule.next(idle_workers).value_or(Batch{});
}

TEST(Schedule, DealsShortWorkInOneWave) {
  Schedule schedule(2, false);
  schedule.add_binary({.tests = index_range(5), .startup_seconds = 1});
  EXPECT_EQ(next_batch(schedule, 2).tests, (Indexes{0, 2, 4}));
  EXPECT_EQ(next_batch(schedule).tests, (Indexes{1, 3}));
  EXPECT_FALSE(schedule.next(1));
  schedule.finished(0, 3, 1, 1);
  EXPECT_FALSE(schedule.is_quiet(0));
  schedule.finished(0, 2, 1, 1);
  EXPECT_TRUE(schedule.is_quiet(0));
}

TEST(Schedule, HalvesWavesWhileThatIsWorthTheStartUps) {
  const auto sizes_for = [](std::size_t jobs, double startup_seconds) {
    Schedule schedule(jobs, false);
    schedule.add_binary({.tests = index_range(16'000), .startup_seconds = startup_seconds});
    return batch_sizes(schedule, startup_seconds);
  };
  EXPECT_EQ(sizes_for(2, 1.5), (BatchSizes{4000, 4000, 2000, 2000, 2000, 2000}));
  EXPECT_EQ(sizes_for(2, 30), (BatchSizes{8000, 8000}));
  EXPECT_EQ(sizes_for(1, 1.5), BatchSizes{16'000});
}

TEST(Schedule, SharesWorkersByEachBinarysWorkAndStartsTheLargestFirst) {
  Schedule schedule(4, false);
  schedule.add_binary({.tests = index_range(10), .startup_seconds = 1});
  schedule.add_binary({.tests = index_range(27, 10), .startup_seconds = 1});
  EXPECT_EQ(batch_sizes(schedule), (BatchSizes{9, 9, 9, 5, 5}));
}

TEST(Schedule, IsolatesTestsOrKeepsThemTogether) {
  Schedule isolated(2, true);
  isolated.add_binary({.tests = index_range(3)});
  EXPECT_EQ(batch_sizes(isolated), (BatchSizes{1, 1, 1}));

  Schedule together(4, false);
  together.add_binary({.tests = index_range(5000), .is_checked_only_at_exit = true, .keeps_together = true});
  EXPECT_EQ(next_batch(together, 4).tests, index_range(5000));
}

TEST(Schedule, BoundsWhatACrashCanLoseWithoutTheProbe) {
  Schedule schedule(1, false);
  schedule.add_binary({.tests = index_range(2500), .is_checked_only_at_exit = true});
  EXPECT_EQ(batch_sizes(schedule, 1, 0.5), (BatchSizes{1000, 1000, 500}));
  schedule.add({.purpose = Purpose::batch, .tests = index_range(240)});
  EXPECT_EQ(batch_sizes(schedule, 1, 0.5), (BatchSizes{120, 120}));
}

TEST(Schedule, ANewLimitCutsTheBatchesThatWait) {
  Schedule schedule(1, false);
  schedule.add_binary({});
  schedule.add(
      {.purpose = Purpose::recheck, .tests = index_range(5), .leak_checks = LeakChecks::between_tests});
  schedule.limit_batches(0, 2);
  const Batch first = next_batch(schedule);
  EXPECT_EQ(first.tests, (Indexes{0, 1}));
  EXPECT_TRUE(first.purpose == Purpose::recheck && first.leak_checks == LeakChecks::between_tests);
  schedule.finished(0, 2, 1, 1);
  EXPECT_EQ(batch_sizes(schedule), (BatchSizes{2, 1}));
  EXPECT_TRUE(schedule.is_quiet(0));
}

TEST(Schedule, SpreadsWhatACrashLeftButNeverAReplay) {
  for (const auto& [purpose, size] : {std::pair(Purpose::batch, 250U), {Purpose::witness, 1000U}}) {
    Schedule schedule(4, false);
    schedule.add_binary({});
    schedule.add({.purpose = purpose, .tests = index_range(1000)});
    EXPECT_EQ(next_batch(schedule, 4).tests.size(), size);
  }
}

TEST(Schedule, NeedsOneWaveWhereProcessesHandTestsOver) {
  Schedule schedule(2, false);
  schedule.add_binary({.tests = index_range(16'000), .startup_seconds = 1.5, .can_hand_over = true});
  EXPECT_EQ(batch_sizes(schedule), (BatchSizes{8000, 8000}));
}

TEST(Schedule, HandsOverWhatLetsAllEndTogether) {
  Schedule schedule(4, false);
  schedule.add_binary({.can_hand_over = true});
  schedule.add_binary({});
  const Batch batch{.tests = index_range(200)};
  const auto handed_over = [&](const Batch& from, const Pace& pace, std::size_t idle_workers) {
    return schedule.handover_from(from, pace, idle_workers).tests;
  };
  // 100 tests of a second are left, and a start-up takes as long as 20.
  const Pace pace{.tests_started = 101, .startup_seconds = 20, .test_seconds = 101};
  EXPECT_EQ(handed_over(batch, pace, 1), 40U);
  EXPECT_EQ(handed_over(batch, pace, 3), 60U);
  EXPECT_EQ(handed_over(batch, {101, 90, 101}, 1), 0U);
  EXPECT_EQ(handed_over(batch, {101, 0.01, 0.101}, 1), 0U);
  EXPECT_EQ(handed_over({.tests = index_range(2)}, {1, 1, 600}, 3), 1U);
  // Behind a slow test, quick ones go together or not at all.
  EXPECT_EQ(handed_over(batch, {101, 0.01, 0.3, 0.2}, 1), 0U);
  EXPECT_EQ(handed_over(batch, {101, 0.01, 2.1, 2}, 1), 97U);
  EXPECT_EQ(handed_over({.binary = 1, .tests = batch.tests}, pace, 1), 0U);
  EXPECT_EQ(handed_over({.purpose = Purpose::witness, .tests = batch.tests}, pace, 1), 0U);
  EXPECT_EQ(handed_over({.tests = batch.tests, .is_given = true}, pace, 1), 0U);
}

TEST(Schedule, WithdrawsOneBinarysWaitingTests) {
  Schedule schedule(1, false);
  schedule.add_binary({.tests = index_range(6), .largest_batch = 2});
  schedule.add_binary({.tests = index_range(2, 6)});
  EXPECT_EQ(next_batch(schedule).tests, (Indexes{0, 1}));
  schedule.add({.purpose = Purpose::recheck, .tests = {0}});
  EXPECT_EQ(schedule.withdraw(0), (Indexes{2, 3, 4, 5}));
  EXPECT_FALSE(schedule.is_quiet(0));
  schedule.finished(0, 2, 1, 1);
  EXPECT_TRUE(schedule.is_quiet(0));
  EXPECT_EQ(next_batch(schedule).tests, (Indexes{6, 7}));
  EXPECT_FALSE(schedule.next(1));
}

TEST(Schedule, HandsOutEveryTestOnce) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const std::size_t jobs = 1 + (random() % 8);
    Schedule schedule(jobs, seed % 10 == 0);
    std::vector<BinaryIndex> owners;
    std::vector<std::size_t> limits;
    for (BinaryIndex binary = 0; binary <= seed % 3; ++binary) {
      const Indexes tests = index_range(random() % 500, static_cast<TestIndex>(owners.size()));
      owners.insert(owners.end(), tests.size(), binary);
      limits.push_back(1 + (random() % 600));
      schedule.add_binary(
          {.tests = tests, .largest_batch = limits.back(), .is_checked_only_at_exit = random() % 2 == 0});
    }
    Indexes seen;
    while (const auto batch = schedule.next(1 + (random() % jobs))) {
      ASSERT_FALSE(batch->tests.empty());
      ASSERT_TRUE(std::ranges::is_sorted(batch->tests));
      EXPECT_LE(batch->tests.size(), limits[batch->binary]);
      EXPECT_TRUE(owners[batch->tests.front()] == batch->binary &&
                  owners[batch->tests.back()] == batch->binary);
      seen.insert(seen.end(), batch->tests.begin(), batch->tests.end());
      schedule.finished(batch->binary, batch->tests.size(), 0.1, static_cast<double>(random() % 100));
    }
    std::ranges::sort(seen);
    EXPECT_EQ(seen, index_range(owners.size()));
    for (BinaryIndex binary = 0; binary < limits.size(); ++binary) EXPECT_TRUE(schedule.is_quiet(binary));
  }
}

std::vector<TestCase> numbered_cases(std::size_t count) {
  std::vector<TestCase> tests(count);
  for (std::size_t index = 0; index < count; ++index) tests[index].name = "S.T" + std::to_string(index);
  return tests;
}

std::size_t select_of_one_binary(std::vector<TestCase>& tests, const Selection& selection) {
  const Entry entry;
  return select_tests({{&entry, "bin", &tests}}, selection).tests;
}

TEST(Resources, FitWhereTheFirstChoiceDoesNot) {
  const ResourcePool pool({{"gpus", "a", 4}, {"gpus", "b", 3}});
  const auto shares = pool.choose({{{"gpus", 3}}, {{"gpus", 2}}, {{"gpus", 2}}});
  ASSERT_TRUE(shares);
  EXPECT_EQ(pool.variables_for(*shares).at("CTEST_RESOURCE_GROUP_0_GPUS"), "id:b,slots:3");
  EXPECT_FALSE(pool.could_ever_grant({{{"gpus", 5}}}));
}

TEST(Shards, PartitionTheTestsEvenly) {
  std::set<std::string> seen;
  for (std::uint32_t shard = 1; shard <= 4; ++shard) {
    std::vector<TestCase> tests = numbered_cases(2000);
    EXPECT_EQ(select_of_one_binary(tests, {.shard = shard, .shard_count = 4}), 2000U);
    EXPECT_NEAR(static_cast<double>(tests.size()), 500, 75);
    for (const TestCase& test : tests) EXPECT_TRUE(seen.insert(test.name).second) << test.name;
  }
  EXPECT_EQ(seen.size(), 2000U);
}

TEST(Shards, AddingATestMovesNoOther) {
  for (std::uint32_t shard = 1; shard <= 3; ++shard) {
    std::vector<TestCase> before = numbered_cases(100);
    std::vector<TestCase> after = before;
    const TestCase added{.name = "New.Test"};
    after.insert(after.begin(), added);
    select_of_one_binary(before, {.shard = shard, .shard_count = 3});
    select_of_one_binary(after, {.shard = shard, .shard_count = 3});
    std::erase(after, added);
    EXPECT_EQ(after, before);
  }
}

// Machines with different builds of sanrun must agree. XXH64 of "abc" is 0x44bc2cf5ad770999.
TEST(Shards, RestOnAFixedHash) {
  const Entry entry;
  std::vector<TestCase> tests{{"any"}};
  EXPECT_EQ(plan_shards({{&entry, "abc", &tests, true}}, 0x10000, nullptr).shards.at(0).at(0), 0x0999U + 1);
}

TEST(Selection, TakesEachWantedNameOnceInTheBinarysOrder) {
  std::vector<TestCase> tests{{"A.z"}, {"B.a"}, {"A.b"}, {"A.z"}, {"A.c"}};
  const std::set<std::string, std::less<>> names{"A.b", "A.z", "B.a"};
  EXPECT_EQ(select_of_one_binary(tests, {.filter = NameFilter("A.*"), .names = names}), 2U);
  EXPECT_EQ(tests, (std::vector<TestCase>{{"A.z"}, {"A.b"}}));
}

}  // namespace
}  // namespace sanrun
