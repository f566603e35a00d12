#include <gtest/gtest.h>

#include <algorithm>

#include "simulated_run.hpp"

namespace sanrun {
namespace {

namespace that {
using End = SimulatedTest::End;
constexpr SimulatedTest passes{};
constexpr SimulatedTest fails{.end = End::fails};
constexpr SimulatedTest leaks{.leaks = true};
constexpr SimulatedTest hits_bug{.end = End::hits_bug};
constexpr SimulatedTest aborts{.end = End::aborts};
constexpr SimulatedTest is_killed{.end = End::is_killed};
constexpr SimulatedTest hangs{.end = End::hangs};
constexpr SimulatedTest poisons{.poisons = true};
constexpr SimulatedTest poisons_and_fails{.end = End::fails, .poisons = true};
constexpr SimulatedTest fails_if_poisoned{.fails_if_poisoned = true};
constexpr SimulatedTest fails_once{.end = End::fails, .only_first_runs = 1};
}  // namespace that

using FindingIds = std::vector<std::string>;

TEST(Verdicts, CleanTestsNeedOneProcess) {
  const SimulatedRun run({that::passes, {.end = that::End::skips}, that::passes});
  EXPECT_EQ(run.statuses(), "passed skipped passed");
  EXPECT_EQ(run.launches, 1U);
}

TEST(Verdicts, ACrashCostsOnlyItsOwnTest) {
  const SimulatedRun run({that::passes, that::hits_bug, that::passes});
  EXPECT_EQ(run.statuses(), "passed crashed passed");
  EXPECT_EQ(run.verdicts.at(1).findings, FindingIds{"bug1"});
  EXPECT_TRUE(run.verdicts.at(1).confirmed);
  EXPECT_EQ(run.times_run, (std::vector<std::size_t>{1, 2, 1}));
}

TEST(Verdicts, AHangIsWaitedOutOnce) {
  const SimulatedRun run({that::passes, that::hangs, that::passes});
  EXPECT_EQ(run.statuses(), "passed timeout passed");
  EXPECT_EQ(run.times_run[1], 1U);
}

TEST(Verdicts, NoDeathHidesAnEarlierLeak) {
  for (const bool uses_probe : {true, false}) {
    for (const SimulatedTest& death : {that::aborts, that::is_killed}) {
      const SimulatedRun run({that::passes, that::leaks, death, that::passes}, {.uses_probe = uses_probe});
      EXPECT_EQ(run.statuses(), "passed failed crashed passed");
      EXPECT_EQ(run.verdicts.at(1).findings, FindingIds{"leak1"});
    }
  }
}

TEST(Verdicts, ALeakCostsOneRecheckWithTheProbeAndHalvingWithout) {
  std::vector<SimulatedTest> script(64);
  script[40] = that::leaks;
  const SimulatedRun probed(script);
  const SimulatedRun halved(script, {.uses_probe = false});
  EXPECT_EQ(probed.verdicts.at(40).status, Status::failed);
  EXPECT_EQ(halved.statuses(), probed.statuses());
  EXPECT_EQ(probed.launches, 2U);
  EXPECT_EQ(halved.launches, 1U + (2 * 6));
}

TEST(Verdicts, PoisonedFollowersAreClearedAndKeepTheirAttempt) {
  const SimulatedRun run(
      {that::passes, that::poisons_and_fails, that::fails_if_poisoned, that::fails, that::fails_if_poisoned});
  EXPECT_EQ(run.statuses(), "passed failed passed failed passed");
  EXPECT_FALSE(run.verdicts.at(2).flaky);
  EXPECT_EQ(run.attempts.at(2).front().status, Status::failed);
  EXPECT_EQ(run.attempts.at(2).front().followed, TestIndex{1});
}

TEST(Verdicts, ManyVictimsShareOneRecheck) {
  std::vector<SimulatedTest> script(500, that::fails_if_poisoned);
  script[0] = that::poisons_and_fails;
  const SimulatedRun run(script, {.policy = {.confirm = 0}});
  EXPECT_EQ(std::ranges::count(run.verdicts, Status::passed, [](auto& entry) { return entry.second.status; }),
            499);
  EXPECT_EQ(run.launches, 2U);
}

TEST(Verdicts, AFailureThatDependsOnOrderStaysRedDespiteRetries) {
  for (const std::size_t retries : {0, 2}) {
    const SimulatedRun run({that::poisons, that::passes, that::fails_if_poisoned},
                           {.policy = {.retries = retries}});
    EXPECT_EQ(run.statuses(), "passed passed failed");
    EXPECT_TRUE(run.verdicts.at(2).passes_alone);
    EXPECT_FALSE(run.verdicts.at(2).flaky);
  }
}

TEST(Verdicts, AnUnrelatedRedTestDoesNotExcuseAFailureThatDependsOnOrder) {
  const SimulatedRun run({that::poisons, that::fails, that::fails_if_poisoned});
  EXPECT_EQ(run.statuses(), "passed failed failed");
  EXPECT_TRUE(run.verdicts.at(2).passes_alone);
}

TEST(Verdicts, AFlakyTestPassesOnlyWithRetries) {
  EXPECT_EQ(SimulatedRun({that::passes, that::fails_once}).statuses(), "passed failed");
  const SimulatedRun run({that::passes, that::fails_once}, {.policy = {.retries = 1}});
  EXPECT_EQ(run.statuses(), "passed passed");
  EXPECT_TRUE(run.verdicts.at(1).flaky);
}

TEST(Verdicts, EveryRetryIsUsedAndNoMore) {
  for (const auto& [end, red] : {std::pair(that::End::fails, "failed"), {that::End::aborts, "crashed"}}) {
    const SimulatedTest thrice{.end = end, .only_first_runs = 3};
    EXPECT_EQ(SimulatedRun({thrice}, {.policy = {.retries = 2}}).statuses(), red);
    EXPECT_EQ(SimulatedRun({thrice}, {.policy = {.retries = 3}}).statuses(), "passed");
  }
}

TEST(Verdicts, NoRetryClearsAnErrorReport) {
  const SimulatedRun run({that::passes, {.end = that::End::hits_bug, .only_first_runs = 1}},
                         {.policy = {.retries = 3}});
  EXPECT_EQ(run.statuses(), "passed crashed");
  EXPECT_EQ(run.verdicts.at(1).findings, FindingIds{"bug1"});
}

TEST(Verdicts, TheTestThatDropsACacheIsBlamedWithinTheBudget) {
  const std::vector<SimulatedTest> script{
      {.fills_cache = true}, that::passes, that::passes, {.drops_cache = true}, that::passes};
  const SimulatedRun run(script);
  EXPECT_EQ(run.statuses(), "passed passed passed failed passed");
  EXPECT_EQ(run.verdicts.at(3).findings, FindingIds{"leak0"});

  const SimulatedRun unsearched(script, {.policy = {.confirm = 0}});
  EXPECT_EQ(unsearched.statuses(), "passed passed passed passed passed");
  EXPECT_TRUE(unsearched.findings.contains("leak0"));
}

TEST(Verdicts, ASpentBudgetLeavesSuspectsRed) {
  const std::vector<SimulatedTest> script{that::poisons_and_fails, that::poisons_and_fails,
                                          that::fails_if_poisoned, that::aborts};
  const SimulatedRun spent(script, {.policy = {.confirm = 0}});
  EXPECT_EQ(spent.statuses(), "failed failed failed crashed");
  EXPECT_FALSE(spent.verdicts.at(3).confirmed);

  const SimulatedRun thorough(script, {.policy = {.confirm = Policy::confirm_all}});
  EXPECT_EQ(thorough.statuses(), "failed failed passed crashed");
  EXPECT_TRUE(thorough.verdicts.at(3).confirmed);
}

TEST(Verdicts, TheBudgetBoundsTheLaunches) {
  const std::vector<SimulatedTest> script(40, that::poisons_and_fails);
  for (const std::size_t confirm : {0, 1, 12}) {
    EXPECT_EQ(SimulatedRun(script, {.policy = {.confirm = confirm}}).launches, 2 + confirm);
  }
}

constexpr double slow_startup = 60;

TEST(Verdicts, OneProcessProvesAndRechecksTheLeaksAroundACrash) {
  const SimulatedRun around({that::leaks, that::leaks, that::hits_bug, that::passes, that::leaks});
  EXPECT_EQ(around.statuses(), "failed failed crashed passed failed");
  EXPECT_EQ(around.times_run, (std::vector<std::size_t>{2, 2, 2, 1, 2}));
  EXPECT_EQ(around.launches, 4U);
  for (const TestIndex leaker : {0, 1, 4}) EXPECT_TRUE(around.verdicts.at(leaker).confirmed);
}

TEST(Verdicts, ASlowStartUpSparesNoLaunchThatClearsTheOnlyVictim) {
  const SimulatedRun run(
      {that::fails, that::passes, that::poisons_and_fails, that::passes, that::fails_if_poisoned},
      {.startup_seconds = slow_startup});
  EXPECT_EQ(run.statuses(), "failed passed failed passed passed");
}

TEST(Verdicts, ASlowStartUpClearsEveryVictim) {
  for (unsigned seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<SimulatedTest> script(30);
    for (const SimulatedTest& test :
         {that::fails, that::fails, that::fails, that::leaks, that::fails_if_poisoned,
          that::poisons_and_fails, that::poisons_and_fails}) {
      script[random() % script.size()] = test;
    }
    const SimulatedRun batched(script,
                               {.jobs = 1 + (random() % 3), .startup_seconds = slow_startup, .seed = seed});
    EXPECT_EQ(batched.statuses(), SimulatedRun(script, {.isolates_tests = true}).statuses());
  }
}

TEST(Verdicts, ASlowStartUpLimitsTheLaunchesThatCanClearNothing) {
  const std::vector<SimulatedTest> script{that::passes,   that::hits_bug, that::passes,
                                          that::hits_bug, that::passes,   that::hits_bug};
  const auto confirmed_under = [&](const Simulation& simulation) {
    const SimulatedRun run(script, simulation);
    EXPECT_EQ(run.statuses(), "passed crashed passed crashed passed crashed");
    return std::ranges::count(run.verdicts, true, [](const auto& entry) { return entry.second.confirmed; });
  };
  EXPECT_EQ(confirmed_under({}), 3);
  EXPECT_EQ(confirmed_under({.startup_seconds = slow_startup}), 1);
  EXPECT_EQ(confirmed_under({.policy = {.confirm = Policy::confirm_all}, .startup_seconds = slow_startup}),
            3);
}

std::vector<SimulatedTest> independent_tests(std::mt19937& random) {
  std::vector<SimulatedTest> script(1 + (random() % 24));
  const auto rarity = 1 + (random() % 6);
  for (SimulatedTest& test : script) {
    if (random() % rarity == 0) test.end = static_cast<that::End>(random() % 7);
    test.leaks = random() % (2 * rarity) == 0;
  }
  return script;
}

TEST(Verdicts, BatchesGiveIndependentTestsTheVerdictsOfAProcessEach) {
  for (unsigned seed = 0; seed < 400 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const bool uses_probe = seed % 4 != 0;
    const std::vector<SimulatedTest> script = independent_tests(random);
    const std::size_t confirm = seed % 3 == 0 ? Policy::confirm_all : random() % 4;
    const SimulatedRun batched(script, {.policy = {.confirm = confirm, .retries = random() % 3},
                                        .jobs = 1 + (random() % 4),
                                        .uses_probe = uses_probe,
                                        .startup_seconds = seed % 5 == 0 ? slow_startup : 0.1,
                                        .seed = seed});
    const SimulatedRun isolated(script, {.isolates_tests = true});
    ASSERT_EQ(isolated.launches, script.size());
    EXPECT_EQ(batched.statuses(), isolated.statuses());
    EXPECT_EQ(batched.findings, isolated.findings);
    for (const auto& [test, verdict] : batched.verdicts) {
      EXPECT_FALSE(verdict.flaky || verdict.passes_alone) << test;
      EXPECT_EQ(verdict.findings, isolated.verdicts.at(test).findings) << test;
    }
  }
}

}  // namespace
}  // namespace sanrun
