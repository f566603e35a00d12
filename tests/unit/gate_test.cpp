// Each test gives the gate a real journal in which blame has made one mistake.
#include <gtest/gtest.h>

#include <functional>

#include "scripted_run.hpp"

namespace sanrun {
namespace {

using Cause = Clearing::Cause;

// The known T0 fails. T2 fails because of the green T1, and passes without it in process 2.
ScriptedRun run_with_an_order_bug(Act bug = Act::fail) {
  return ScriptedRun({.tests = {{{{Act::fail}}}, {{{Act::set}}}, {{{.act = bug, .only_if = 0}}}}},
                     {.known = {"S0.T0"}});
}

// The known T1 makes T2 fail.
ScriptedRun run_with_a_victim() {
  return ScriptedRun({.tests = {{}, {{{Act::set}, {Act::fail}}}, {{{.act = Act::fail, .only_if = 0}}}}},
                     {.known = {"S0.T1"}});
}

int exit_code_with(std::vector<Event> events, TestIndex test, const Verdict& verdict) {
  events.insert(events.end() - 1, VerdictReached{test, verdict});
  return gate_of(results_of(events)).exit_code;
}

Verdict cleared_by(Cause cause, std::optional<TestIndex> test = {}) {
  return {.status = Status::passed,
          .flaky = cause == Cause::retry,
          .cleared = {{1, cause, test}, {3, cause, test}}};
}

TEST(Gate, TakesNoGreenVerdictWithoutACauseThatARunShows) {
  for (const Act bug : {Act::fail, Act::abort, Act::use_after_free}) {
    const ScriptedRun run = run_with_an_order_bug(bug);
    ASSERT_EQ(run.exit_code(), 1);
    const int expected = bug == Act::use_after_free ? 1 : 3;  // the finding gates by itself
    for (const Verdict& wrong :
         {Verdict{.status = Status::passed}, Verdict{.status = Status::skipped},
          cleared_by(Cause::earlier_test, 0), cleared_by(Cause::earlier_test, 1),
          cleared_by(Cause::earlier_test), cleared_by(Cause::finding), cleared_by(Cause::sick_gpu),
          cleared_by(Cause::shared_gpu), cleared_by(Cause::retry)}) {
      EXPECT_EQ(exit_code_with(run.events, 2, wrong), expected);
    }
  }
}

TEST(Gate, ChecksTheCauseOfARealVictim) {
  const ScriptedRun run = run_with_a_victim();
  const auto code_with = [&](Cause cause, std::optional<TestIndex> test) {
    return exit_code_with(run.events, 2, {.status = Status::passed, .cleared = {{1, cause, test}}});
  };
  EXPECT_EQ(code_with(Cause::earlier_test, 1), 0);
  for (const TestIndex wrong : {0, 2}) EXPECT_EQ(code_with(Cause::earlier_test, wrong), 3);
  for (const Cause wrong : {Cause::finding, Cause::sick_gpu, Cause::shared_gpu, Cause::retry})
    EXPECT_EQ(code_with(wrong, {}), 3);
}

TEST(Gate, NamesTheMissingPiece) {
  std::vector<Event> events = run_with_an_order_bug().events;
  events.insert(events.end() - 1, VerdictReached{2, {.status = Status::passed}});
  const Results results = results_of(events);
  ASSERT_EQ(results.problems.size(), 1U);
  EXPECT_TRUE(results.problems[0].problem.title.starts_with(
      "bin::S0.T2 was red in process 1, and nothing accounts for that"));
}

TEST(Gate, KeepsAGapThroughARerunAndAMerge) {
  const Script script{.tests = {{{{Act::set}}}, {{{.act = Act::abort, .only_if = 0}}}, {}, {}}};
  ScriptedRun run(script, {.stop_at_step = 3});
  run.events.insert(run.events.end() - 1, VerdictReached{1, {.status = Status::skipped}});
  run.results = results_of(run.events);
  ASSERT_GT(run.results.counts.not_run, 0U);
  run.rerun_and_merge();
  EXPECT_EQ(run.results.counts.not_run, 0U);
  EXPECT_EQ(run.exit_code(), 3);
}

TEST(Gate, TakesNoVerdictThatNoAttemptShows) {
  const ScriptedRun run({.tests = {{}, {{}, 1}}, .set_ups = {{1, {{Act::abort}}}}});
  std::vector<Event> events = run.events;
  std::erase_if(events, [](const Event& event) { return std::holds_alternative<ProblemSeen>(event); });
  for (const Status status : {Status::passed, Status::skipped}) {
    events.insert(events.end() - 1, VerdictReached{1, {.status = status}});
    const Results results = results_of(events);
    ASSERT_EQ(results.problems.size(), 2U);
    EXPECT_TRUE(results.problems[0].problem.title.ends_with("which no attempt shows"));
    EXPECT_TRUE(results.problems[1].problem.title.starts_with("process 1 was killed by SIGABRT"));
  }
}

TEST(Gate, TakesNoPassWithoutAWitnessOfItsWholeProcess) {
  const ScriptedRun run({.tests = {{}, {}, {{{Act::abort}}}}}, {.known = {"S0.T2"}});
  ASSERT_EQ(run.exit_code(), 0);
  const ProcessNumber witness = run.results.tests[0].process();
  ASSERT_EQ(run.results.process(witness)->purpose, Purpose::witness);
  const auto code_after = [&](const std::function<void(Event&)>& change) {
    std::vector<Event> events = run.events;
    std::ranges::for_each(events, change);
    return gate_of(results_of(events)).exit_code;
  };
  for (const Reach reach : {Reach::cut_off, Reach::unclear}) {
    EXPECT_EQ(code_after([&](Event& event) {
                if (auto* end = std::get_if<ProcessEnded>(&event)) end->reach = std::min(end->reach, reach);
              }),
              3);
  }
  // Each has a witness, but not the same one.
  std::vector<Event> apart = run.events;
  for (Event& event : apart) {
    auto* const seen = std::get_if<AttemptSeen>(&event);
    if (seen != nullptr && seen->test == 1 && seen->attempt.process == witness) seen->attempt.process = 9;
  }
  apart.insert(apart.end() - 1, {ProcessStarted{.process = 9, .tests = {1}},
                                 ProcessEnded{.process = 9, .reach = Reach::whole}});
  EXPECT_EQ(gate_of(results_of(apart)).exit_code, 3);
}

}  // namespace
}  // namespace sanrun
