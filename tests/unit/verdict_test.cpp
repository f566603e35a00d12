#include <gtest/gtest.h>

#include <algorithm>

#include "scripted_run.hpp"

namespace sanrun {
namespace {

namespace that {
const Deeds passes{};
const Deeds skips{{Act::skip}};
const Deeds fails{{Act::fail}};
const Deeds leaks{{Act::leak}};
const Deeds hits_bug{{Act::use_after_free}};
const Deeds aborts{{Act::abort}};
const Deeds is_killed{{Act::kill}};
const Deeds hangs{{Act::hang}};
const Deeds poisons{{Act::set}};
const Deeds cleans_up{{Act::clear}};
const Deeds poisons_and_fails{{Act::set}, {Act::fail}};
const Deeds fails_if_poisoned{{.act = Act::fail, .only_if = 0}};
const Deeds fails_once{{.act = Act::fail, .times = 1}};
const Deeds fills_cache{{Act::fill}};
const Deeds drops_cache{{Act::drop}};
}  // namespace that

using FindingIds = std::vector<std::string>;
constexpr double slow_startup = 60;

Script tests(const std::vector<Deeds>& all) {
  Script script;
  for (const Deeds& deeds : all) script.tests.push_back({deeds});
  return script;
}

TEST(Verdicts, CleanTestsNeedOneProcess) {
  const ScriptedRun run(tests({that::passes, that::skips, that::passes}));
  EXPECT_EQ(run.statuses(), "passed skipped passed");
  EXPECT_EQ(run.launches(), 1U);
  EXPECT_EQ(run.exit_code(), 0);
}

TEST(Verdicts, ACrashCostsOnlyItsOwnTest) {
  const ScriptedRun run(tests({that::passes, that::hits_bug, that::passes}));
  EXPECT_EQ(run.statuses(), "passed crashed passed");
  EXPECT_EQ(run.verdict(1).findings, FindingIds{"bug in S0.T1"});
  EXPECT_TRUE(run.verdict(1).confirmed);
  EXPECT_EQ(run.launches(), 3U);
}

TEST(Verdicts, AHangIsWaitedOutOnce) {
  const ScriptedRun run(tests({that::passes, that::hangs, that::passes}));
  EXPECT_EQ(run.statuses(), "passed timeout passed");
  EXPECT_EQ(run.times_run(1), 1U);
}

TEST(Verdicts, NoDeathHidesAnEarlierLeak) {
  for (const bool uses_probe : {true, false}) {
    for (const Deeds& death : {that::aborts, that::is_killed}) {
      const ScriptedRun run(tests({that::passes, that::leaks, death, that::passes}),
                            {.uses_probe = uses_probe});
      EXPECT_EQ(run.statuses(), "passed failed crashed passed");
      EXPECT_EQ(run.verdict(1).findings, FindingIds{"leak in S0.T1"});
    }
  }
}

TEST(Verdicts, ALeakCostsOneRecheckWithTheProbeAndHalvingWithout) {
  std::vector<Deeds> all(64);
  all[40] = that::leaks;
  const ScriptedRun probed(tests(all));
  const ScriptedRun halved(tests(all), {.uses_probe = false});
  EXPECT_EQ(probed.verdict(40).status, Status::failed);
  EXPECT_EQ(halved.statuses(), probed.statuses());
  EXPECT_EQ(probed.launches(), 2U);
  EXPECT_EQ(halved.launches(), 1U + (2 * 6));
}

TEST(Verdicts, VictimsAreClearedAndNameTheirCause) {
  const ScriptedRun run(tests({that::passes, that::poisons_and_fails, that::fails_if_poisoned, that::fails,
                               that::fails_if_poisoned}));
  EXPECT_EQ(run.statuses(), "passed failed passed failed passed");
  EXPECT_FALSE(run.verdict(2).flaky);
  EXPECT_EQ(run.verdict(2).cleared, (std::vector<Clearing>{{1, Clearing::Cause::earlier_test, 1}}));
  EXPECT_EQ(run.results.counts.cleared, 2U);
}

TEST(Verdicts, ManyVictimsShareOneRecheck) {
  std::vector<Deeds> all(300, that::fails_if_poisoned);
  all[0] = that::poisons_and_fails;
  const ScriptedRun run(tests(all), {.policy = {.confirm = 0}});
  EXPECT_EQ(run.results.counts.cleared, 299U);
  EXPECT_EQ(run.launches(), 2U);

  all[1] = that::poisons_and_fails;
  EXPECT_EQ(ScriptedRun(tests(all)).results.counts.cleared, 298U);
}

TEST(Verdicts, AFailureThatDependsOnOrderStaysRedDespiteRetries) {
  for (const std::size_t retries : {0, 2}) {
    const ScriptedRun run(tests({that::poisons, that::passes, that::fails_if_poisoned}),
                          {.policy = {.retries = retries}});
    EXPECT_EQ(run.statuses(), "passed passed failed");
    EXPECT_TRUE(run.verdict(2).passes_alone);
    EXPECT_FALSE(run.verdict(2).flaky || run.verdict(2).confirmed);
  }
}

TEST(Verdicts, AnUnrelatedRedTestDoesNotExcuseAFailureThatDependsOnOrder) {
  for (const std::size_t confirm : {0, 12}) {
    const ScriptedRun run(tests({that::fails, that::poisons, that::fails_if_poisoned}),
                          {.policy = {.confirm = confirm}});
    EXPECT_EQ(run.statuses(), "failed passed failed");
    EXPECT_TRUE(run.verdict(2).passes_alone);
  }
}

TEST(Verdicts, AFlakyTestPassesOnlyWithRetries) {
  EXPECT_EQ(ScriptedRun(tests({that::passes, that::fails_once})).statuses(), "passed failed");
  const ScriptedRun run(tests({that::passes, that::fails_once}), {.policy = {.retries = 1}});
  EXPECT_EQ(run.exit_code(), 0);
  EXPECT_TRUE(run.verdict(1).flaky);
}

TEST(Verdicts, EveryRetryIsUsedAndNoMore) {
  for (const auto& [act, red] : {std::pair(Act::fail, "failed"), {Act::abort, "crashed"}}) {
    const Script thrice = tests({{{.act = act, .times = 3}}});
    EXPECT_EQ(ScriptedRun(thrice, {.policy = {.retries = 2}}).statuses(), red);
    EXPECT_EQ(ScriptedRun(thrice, {.policy = {.retries = 3}}).statuses(), "passed");
  }
}

TEST(Verdicts, NoRetryClearsAnErrorReport) {
  const ScriptedRun run(tests({that::passes, {{.act = Act::use_after_free, .times = 1}}}),
                        {.policy = {.retries = 3}});
  EXPECT_EQ(run.statuses(), "passed crashed");
}

TEST(Verdicts, TheTestThatDropsACacheIsBlamedWithinTheBudget) {
  const Script script =
      tests({that::fills_cache, that::passes, that::passes, that::drops_cache, that::passes});
  const ScriptedRun run(script);
  EXPECT_EQ(run.statuses(), "passed passed passed failed passed");
  EXPECT_EQ(run.verdict(3).findings, FindingIds{"leak in S0.T0"});
  EXPECT_EQ(run.verdict(3).drops_memory_of, TestIndex{0});

  const ScriptedRun unsearched(script, {.policy = {.confirm = 0}});
  EXPECT_EQ(unsearched.statuses(), "passed passed passed passed passed");
  EXPECT_EQ(unsearched.exit_code(), 1);
}

TEST(Verdicts, AKnownLeakDoesNotExcuseItsStackInAnotherTestsMemory) {
  Script script = tests({{{.act = Act::leak, .has_common_stack = true}},
                         {{.act = Act::fill, .has_common_stack = true}},
                         that::passes});
  script.tests[2].suite = 1;
  EXPECT_EQ(ScriptedRun(script, {.known = {"S0.T0"}}).exit_code(), 0);
  script.tear_downs[1] = that::drops_cache;
  EXPECT_EQ(ScriptedRun(script, {.known = {"S0.T0"}}).exit_code(), 1);
}

TEST(Verdicts, AKnownTestAnswersForItsOwnLeaksOnly) {
  for (const std::size_t confirm : {0, 12}) {
    for (const Deeds& known : {that::fills_cache, Deeds{{Act::fill}, {Act::fail}}}) {
      EXPECT_EQ(
          ScriptedRun(tests({known, that::drops_cache}), {.policy = {.confirm = confirm}, .known = {"S0.T0"}})
              .exit_code(),
          1);
    }
  }
  EXPECT_EQ(
      ScriptedRun(tests({{{.act = Act::leak, .times = 1}}, that::passes}), {.known = {"S0.T0"}}).exit_code(),
      0);
}

TEST(Verdicts, AGreenTestThatBreaksAllOthersCostsNoMoreThanTheBudget) {
  std::vector<Deeds> all(60, that::fails_if_poisoned);
  all[0] = that::poisons;
  for (const std::size_t confirm : {0, 12}) {
    const ScriptedRun run(tests(all), {.policy = {.confirm = confirm}});
    EXPECT_EQ(run.results.counts.failed, 59U);
    EXPECT_LE(run.launches(), 5 + confirm);
  }
}

TEST(Verdicts, TheBudgetClearsTheVictimsOfAsManyCulprits) {
  std::vector<Deeds> all;
  for (int flag = 0; flag < 12; ++flag)
    all.insert(all.end(), {{{Act::set, flag}, {Act::fail}}, {{.act = Act::fail, .only_if = flag}}});
  EXPECT_EQ(ScriptedRun(tests(all)).results.counts.cleared, 12U);
}

TEST(Verdicts, ASetUpThatARedTestBrokeIsNoProblem) {
  Script script = tests({that::poisons_and_fails, that::passes});
  script.tests[1].suite = 1;
  script.set_ups[1] = that::fails_if_poisoned;
  EXPECT_EQ(ScriptedRun(script, {.known = {"S0.T0"}}).exit_code(), 0);

  script.tests.insert(script.tests.begin(), {that::poisons});
  EXPECT_EQ(ScriptedRun(script, {.known = {"S0.T1"}}).exit_code(), 1);
}

TEST(Verdicts, ASpentBudgetLeavesSuspectsRed) {
  const Script script =
      tests({that::poisons_and_fails, that::poisons_and_fails, that::fails_if_poisoned, that::aborts});
  const ScriptedRun spent(script, {.policy = {.confirm = 0}});
  EXPECT_EQ(spent.statuses(), "failed failed failed crashed");
  EXPECT_FALSE(spent.verdict(3).confirmed);

  const ScriptedRun thorough(script, {.policy = {.confirm = Policy::confirm_all}});
  EXPECT_EQ(thorough.statuses(), "failed failed passed crashed");
  EXPECT_TRUE(thorough.verdict(3).confirmed);
}

TEST(Verdicts, TheBudgetBoundsTheLaunches) {
  const Script script = tests(std::vector<Deeds>(40, that::poisons_and_fails));
  for (const std::size_t confirm : {0, 1, 12}) {
    EXPECT_EQ(ScriptedRun(script, {.policy = {.confirm = confirm}}).launches(), 2 + confirm);
  }
}

TEST(Verdicts, OneProcessProvesAndRechecksTheLeaksAroundACrash) {
  const ScriptedRun around(tests({that::leaks, that::leaks, that::hits_bug, that::passes, that::leaks}));
  EXPECT_EQ(around.statuses(), "failed failed crashed passed failed");
  EXPECT_EQ(around.launches(), 4U);
  for (const TestIndex leaker : {0, 1, 4}) EXPECT_TRUE(around.verdict(leaker).confirmed);
}

TEST(Verdicts, AStartUpOfASecondClearsEveryVictim) {
  for (unsigned seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<Deeds> all(30);
    for (const Deeds& deeds : {that::fails, that::fails, that::fails, that::leaks, that::fails_if_poisoned,
                               that::poisons_and_fails, that::poisons_and_fails})
      all[random() % all.size()] = deeds;
    const ScriptedRun batched(tests(all), {.jobs = 1 + (random() % 3), .startup_seconds = 1, .seed = seed});
    EXPECT_EQ(batched.statuses(), ScriptedRun(tests(all), {.isolates_tests = true}).statuses());
  }
}

TEST(Verdicts, ASlowStartUpLimitsTheLaunchesThatCanClearNothing) {
  const Script script =
      tests({that::passes, that::hits_bug, that::passes, that::hits_bug, that::passes, that::hits_bug});
  const auto tried_alone_under = [&](const Simulation& simulation) {
    const ScriptedRun run(script, simulation);
    EXPECT_EQ(run.statuses(), "passed crashed passed crashed passed crashed");
    return 3 - std::ranges::count_if(run.results.tests, &TestResult::may_need_earlier_tests);
  };
  EXPECT_EQ(tried_alone_under({}), 3);
  EXPECT_EQ(tried_alone_under({.startup_seconds = slow_startup}), 1);
  EXPECT_EQ(tried_alone_under({.policy = {.confirm = Policy::confirm_all}, .startup_seconds = slow_startup}),
            3);
}

TEST(Verdicts, AFailureIsConfirmedOnlyWithNoOtherProcessBesideIt) {
  const Script script = tests({that::fails, that::passes});
  EXPECT_FALSE(ScriptedRun(script, {.policy = {.confirm = 0}, .jobs = 2}).verdict(0).confirmed);
  EXPECT_TRUE(ScriptedRun(script, {.jobs = 2}).verdict(0).confirmed);
}

TEST(Witnesses, RunTheFinishedTestsOfAProcessAndNoOthers) {
  Script script = tests({that::poisons, that::aborts, that::cleans_up});
  EXPECT_EQ(ScriptedRun(script, {.known = {"S0.T1"}}).exit_code(), 0);
  script.at_exit = that::fails_if_poisoned;
  EXPECT_EQ(ScriptedRun(script, {.known = {"S0.T1"}}).exit_code(), 1);
}

TEST(Witnesses, AreNotNeededForAKnownFailedAssertion) {
  const ScriptedRun run(tests({that::fails, that::passes}), {.known = {"S0.T0"}});
  EXPECT_EQ(run.exit_code(), 0);
  EXPECT_EQ(run.launches(), 1U);
}

TEST(Witnesses, ThatARedRunSparesAreAskedForOnceItCouldBeGreen) {
  ScriptedRun run(tests({that::passes, {{.act = Act::abort, .times = 1}}, that::passes}),
                  {.policy = {.confirm = 0}});
  EXPECT_EQ(run.times_run(0), 1U);
  std::vector<Event> excused = run.events;
  std::get<RunStarted>(excused.front()).known = {{.tests = {"S0.T1"}}};
  EXPECT_EQ(gate_of(results_of(excused)).exit_code, 3);
  run.rerun_and_merge();
  EXPECT_EQ(run.exit_code(), 0);
}

TEST(Witnesses, StayShortBecauseALongProcessHandsOverTheRest) {
  const auto launches = [](std::size_t jobs) {
    return ScriptedRun(tests(std::vector<Deeds>(500)), {.jobs = jobs}).launches();
  };
  EXPECT_EQ(launches(1), 1U);
  EXPECT_GE(launches(2), 4U);
}

std::vector<Deeds> independent_tests(std::mt19937& random) {
  const std::array ends{that::passes, that::skips,     that::fails, that::hits_bug,
                        that::aborts, that::is_killed, that::hangs};
  std::vector<Deeds> all(1 + (random() % 24));
  const auto rarity = 1 + (random() % 6);
  for (Deeds& deeds : all) {
    if (random() % rarity == 0) deeds = ends.at(random() % ends.size());
    if (random() % (2 * rarity) == 0) deeds.insert(deeds.begin(), {Act::leak});
  }
  return all;
}

TEST(Verdicts, BatchesGiveIndependentTestsTheVerdictsOfAProcessEach) {
  for (unsigned seed = 0; seed < 400 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Script script = tests(independent_tests(random));
    const std::size_t confirm = seed % 3 == 0 ? Policy::confirm_all : random() % 4;
    const ScriptedRun batched(script, {.policy = {.confirm = confirm, .retries = random() % 3},
                                       .jobs = 1 + (random() % 4),
                                       .uses_probe = seed % 4 != 0,
                                       .startup_seconds = seed % 5 == 0 ? slow_startup : 0.1,
                                       .seed = seed});
    const ScriptedRun isolated(script, {.isolates_tests = true});
    ASSERT_EQ(isolated.launches(), script.tests.size());
    EXPECT_EQ(batched.statuses(), isolated.statuses());
    EXPECT_EQ(batched.results.findings.size(), isolated.results.findings.size());
    for (TestIndex test = 0; test < script.tests.size(); ++test) {
      EXPECT_FALSE(batched.verdict(test).flaky || batched.verdict(test).passes_alone) << test;
      EXPECT_EQ(batched.verdict(test).findings, isolated.verdict(test).findings) << test;
    }
  }
}

}  // namespace
}  // namespace sanrun
