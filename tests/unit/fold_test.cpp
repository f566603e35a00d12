#include <gtest/gtest.h>

#include "gate/gate.hpp"
#include "sample_run.hpp"

namespace sanrun {
namespace {

int exit_code_of_sample(const SampleRun& run) { return gate_of(run.results()).exit_code; }

SampleRun one_passing_test() { return SampleRun({"A.a"}).ends_as(0, Status::passed); }

TEST(Gate, PassesOnlyAWholeRunWithNothingRed) {
  EXPECT_EQ(exit_code_of_sample(one_passing_test().end()), 0);
  EXPECT_EQ(exit_code_of_sample(SampleRun({}).end()), 0);
  EXPECT_EQ(exit_code_of_sample(one_passing_test()), 3);
  EXPECT_EQ(exit_code_of_sample(SampleRun({"A.a"}).end()), 3);
  EXPECT_EQ(exit_code_of_sample(one_passing_test().add(ProblemSeen{ProblemSeen::Kind::no_verdict}).end()), 3);
  EXPECT_EQ(exit_code_of_sample(one_passing_test().add(ProblemSeen{ProblemSeen::Kind::failure}).end()), 1);
  EXPECT_EQ(exit_code_of_sample(one_passing_test().finds_leak().end()), 1);
  EXPECT_EQ(exit_code_of_sample(SampleRun({"A.a", "A.b"}).ends_as(0, Status::timeout)), 1);
}

TEST(Gate, GivesTheSignalAndNoGreenVerdict) {
  const Gate gate = gate_of(one_passing_test().end(15).results());
  EXPECT_EQ(gate.exit_code, 143);
  EXPECT_EQ(gate.verdict, RunVerdict::incomplete);
}

TEST(Fold, WithoutAVerdictAPassDoesNotCountAndARedAttemptDoes) {
  const Results results =
      SampleRun({"A.a", "A.b"})
          .add(AttemptSeen{0, {.process = 1, .status = Status::passed}})
          .add(AttemptSeen{1, {.process = 1, .status = Status::crashed, .findings = {"f"}}})
          .add(AttemptSeen{1, {.process = 2, .status = Status::passed}})
          .results();
  EXPECT_EQ(results.tests[0].status(), Status::not_run);
  EXPECT_TRUE(results.tests[1].verdict() == (Verdict{.status = Status::crashed, .findings = {"f"}}));
}

TEST(Fold, ALaterAttemptReplacesOnlyOneOfTheSameProcess) {
  const Results results =
      one_passing_test().leaks_in(0).add(AttemptSeen{0, {.process = 2, .status = Status::passed}}).results();
  const std::vector<Attempt> attempts = results.tests[0].attempts();
  ASSERT_EQ(attempts.size(), 2U);
  EXPECT_EQ(attempts[0].status, Status::failed);
  EXPECT_EQ(attempts[1].process, 2U);
}

TEST(Fold, ARecheckDoesNotDoubleALeak) {
  const std::string id = "9f2c41d07be3";
  const Results results =
      SampleRun({"A.a", "A.b"})
          .finds_leak()
          .leaks_in(0)
          .ends_as(1, Status::passed)
          .add(FindingSighted{.id = id, .process = 1, .test = 0, .bytes = 6, .objects = 1})
          .add(FindingSighted{.id = id, .process = 2, .test = 0, .bytes = 64, .objects = 1})
          .add(FindingSighted{.id = id, .process = 1, .test = 1, .bytes = 100, .objects = 1})
          .add(FindingSighted{
              .id = id, .process = 1, .place = {Place::Kind::start_up}, .bytes = 1000, .objects = 1})
          .add(FindingSighted{
              .id = id, .process = 2, .place = {Place::Kind::start_up}, .bytes = 2000, .objects = 2})
          .results();
  const FindingResult& leak = results.findings.at(0);
  EXPECT_EQ(leak.finding.bytes, 2170U);
  EXPECT_EQ(leak.finding.objects, 5U);
  EXPECT_EQ(leak.tests, std::vector<TestIndex>{0});
  ASSERT_EQ(leak.allocated_during.size(), 1U);
  EXPECT_EQ(leak.allocated_during[0].test, 1U);
  EXPECT_EQ(leak.outside_tests.size(), 1U);
}

TEST(Fold, CountsSuppressionHitsOnceAndNamesUnusedRules) {
  const Results results =
      SampleRun({"A.a"}, {{"leak:used", "l.supp", 1, true},
                          {"leak:idle", "l.supp", 2, true},
                          {"leak:shipped", "set", 1, true, true},
                          {"vptr:x", "u.supp", 1, false}})
          .ends_as(0, Status::passed)
          .add(ProcessEnded{.process = 1, .suppression_hits = {{"leak:used", 2, 64}, {"leak:own", 1, 8}}})
          .add(ProcessStarted{.process = 2, .purpose = Purpose::recheck})
          .add(ProcessEnded{.process = 2, .suppression_hits = {{"leak:used", 2, 64}}})
          .end()
          .results();
  EXPECT_EQ(results.suppressions.at(0).hits, 2U);
  EXPECT_EQ(results.suppressions.at(4).rule.rule, "leak:own");
  EXPECT_EQ(results.warnings, std::vector<std::string>{"1 unused suppression rule: leak:idle (l.supp:2)"});
}

TEST(Fold, WarnsOnceAndOfARunThatOnlySkipped) {
  const Results results = SampleRun({"A.a"})
                              .ends_as(0, Status::skipped)
                              .add(WarningRaised{"w"})
                              .add(WarningRaised{"w"})
                              .end()
                              .results();
  EXPECT_EQ(results.warnings,
            (std::vector<std::string>{
                "w", "every selected test skipped itself or is disabled, so nothing was tested"}));
}

TEST(Fold, JoinsEqualProblemsAndKeepsTheWorseKind) {
  const Results results =
      one_passing_test()
          .add(ProblemSeen{.kind = ProblemSeen::Kind::no_verdict, .binary = 0, .title = "t"})
          .add(ProblemSeen{.kind = ProblemSeen::Kind::failure, .binary = 0, .title = "t"})
          .results();
  ASSERT_EQ(results.problems.size(), 1U);
  EXPECT_EQ(results.problems[0].times, 2U);
  EXPECT_EQ(results.problems[0].problem.kind, ProblemSeen::Kind::failure);
}

}  // namespace
}  // namespace sanrun
