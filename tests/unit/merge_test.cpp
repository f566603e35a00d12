// Merges and baselines of made-up runs, for the cases that real binaries give only by chance.
#include <gtest/gtest.h>

#include "gate/gate.hpp"
#include "sample_run.hpp"

namespace sanrun {
namespace {

RunStarted& start_event(SampleRun& run) { return std::get<RunStarted>(run.events.front()); }

SampleRun run_named(const std::string& id, const std::vector<std::string>& tests,
                    const std::string& rerun_of = "") {
  SampleRun run(tests);
  start_event(run).run_id = id;
  start_event(run).rerun_of = rerun_of;
  return run;
}

SampleRun merge_of(const std::vector<SampleRun>& runs) {
  SampleRun merged({});
  merged.events = {MergeStarted{.runs = runs.size()}};
  for (const SampleRun& run : runs)
    merged.events.insert(merged.events.end(), run.events.begin(), run.events.end());
  return merged;
}

int exit_code_of_merge(const std::vector<SampleRun>& runs) {
  return gate_of(merge_of(runs).results()).exit_code;
}

Results compared(SampleRun now, const SampleRun& earlier) {
  record_baseline(baseline_from(earlier.results(), "base"), [&](const Event& event) { now.add(event); });
  return now.results();
}

TEST(Merge, RerunsFinishAShardThatWasCutOff) {
  const SampleRun cut = run_named("1", {"S.A", "S.B", "S.C"}).ends_as(0, Status::passed);
  const SampleRun first =
      run_named("2", {"S.A", "S.B"}, "1").ends_as(0, Status::passed).ends_as(1, Status::passed).end();
  SampleRun second =
      run_named("0", {"S.C"}, "2").ends_as(0, Status::passed);  // on a machine whose clock is behind
  EXPECT_EQ(exit_code_of_merge({cut, first}), 3);
  EXPECT_EQ(exit_code_of_merge({first}), 3);
  second.end();
  EXPECT_EQ(exit_code_of_merge({cut, second}), 3);
  EXPECT_EQ(exit_code_of_merge({second, cut, first}), 0);
  const SampleRun without_the_pass = run_named("2", {"S.B"}, "1").ends_as(0, Status::passed).end();
  EXPECT_EQ(exit_code_of_merge({second, cut, without_the_pass}), 3);
  start_event(second).arch = "gfx942";
  EXPECT_EQ(exit_code_of_merge({cut, first, second}), 3);
}

TEST(Merge, OneRerunMayHoldTestsOfSeveralShards) {
  std::vector runs{run_named("1", {"S.A"}), run_named("2", {"S.B"})};
  for (std::uint32_t shard = 1; shard <= 2; ++shard) {
    RunStarted& start = start_event(runs[shard - 1].ends_as(0, Status::failed).end());
    start.shard = shard;
    start.shard_count = start.tests_in_all_shards = 2;
  }
  const std::string id = merge_of(runs).results().run.run_id;
  runs.push_back(
      run_named("3", {"S.B", "S.A"}, id).ends_as(0, Status::passed).ends_as(1, Status::passed).end());
  const Results results = merge_of(runs).results();
  EXPECT_EQ(gate_of(results).exit_code, 0);
  EXPECT_EQ(results.counts.flaky, 2U);
  EXPECT_EQ(results.run_of(results.tests.at(1)).shard, 2U);
}

TEST(Merge, ARerunClearsNothingThatItDidNotTryAlike) {
  const SampleRun passes = run_named("2", {"S.A"}, "1").ends_as(0, Status::passed).end();
  const SampleRun fails = run_named("1", {"S.A"}).ends_as(0, Status::failed).end();
  EXPECT_EQ(exit_code_of_merge({fails, passes}), 0);
  EXPECT_EQ(exit_code_of_merge({fails, run_named("2", {"S.A"}, "1").ends_as(0, Status::skipped).end()}), 1);
  EXPECT_EQ(exit_code_of_merge({run_named("1", {"S.A"}).finds_leak().leaks_in(0).end(), passes}), 1);
  EXPECT_EQ(exit_code_of_merge(
                {SampleRun(fails).add(VerdictReached{0, {.status = Status::failed, .passes_alone = true}}),
                 passes}),
            1);
  EXPECT_EQ(exit_code_of_merge({SampleRun(fails).add(ProblemSeen{.title = "a crash at exit"}), passes}), 1);
  SampleRun with_arguments = passes;
  std::get<BinarySelected>(with_arguments.events[1]).arguments = {"--small"};
  EXPECT_EQ(exit_code_of_merge({fails, with_arguments}), 1);
  SampleRun rebuilt = passes;
  std::get<BinarySelected>(rebuilt.events[1]).fingerprint = "another";
  EXPECT_EQ(exit_code_of_merge({fails, rebuilt}), 1);
  EXPECT_EQ(merge_of({fails, rebuilt}).results().warnings,
            std::vector<std::string>{"gemm-test is not the same build in all runs of the tests"});
}

TEST(Merge, ARerunEndsOnlyProblemsThatKeptTestsFromRunning) {
  const SampleRun rerun = run_named("2", {"S.B"}, "1").ends_as(0, Status::passed).end();
  const auto with_problem_in = [&](std::optional<ProcessNumber> process) {
    const ProblemSeen problem{.kind = ProblemSeen::Kind::no_verdict, .process = process, .title = "trouble"};
    return exit_code_of_merge(
        {run_named("1", {"S.A", "S.B"}).ends_as(0, Status::passed).add(problem).end(), rerun});
  };
  EXPECT_EQ(with_problem_in(std::nullopt), 0);
  EXPECT_EQ(with_problem_in(1), 3);
}

TEST(Merge, AMergedJournalThatIsCutAnywhereIsNotGreen) {
  SampleRun other_gpu = run_named("2", {"S.A"}).ends_as(0, Status::passed).end();
  start_event(other_gpu).arch = "gfx942";
  SampleRun merged = merge_of({run_named("1", {"S.A"}).ends_as(0, Status::passed).end(), other_gpu});
  EXPECT_EQ(gate_of(merged.results()).exit_code, 0);
  while (!merged.events.empty()) {
    merged.events.pop_back();
    EXPECT_EQ(gate_of(merged.results()).exit_code, 3) << merged.events.size();
  }
}

TEST(Baseline, AFindingIsKnownByItsSignatureUnderAnotherId) {
  const auto finds = [](const std::string& id, const std::string& frame) {
    return SampleRun({"S.A"})
        .ends_as(0, Status::passed)
        .add(FindingFound{0, {.id = id, .signature = {frame}}})
        .end();
  };
  const Results same = compared(finds("new", "scale"), finds("old", "scale"));
  EXPECT_EQ(gate_of(same).exit_code, 0);
  EXPECT_TRUE(same.baseline.value_or(Comparison()).fixed_findings.empty());
  EXPECT_EQ(gate_of(compared(finds("new", "shift"), finds("old", "scale"))).exit_code, 1);
}

TEST(Baseline, AKnownLeakCoversNoFailedAssertionThatNoRecheckHasCleared) {
  const SampleRun leaks = SampleRun({"S.A", "S.B"}).ends_as(0, Status::failed).finds_leak().leaks_in(1).end();
  Attempt attempt{.process = 1, .status = Status::failed, .followed = 0, .message = "planted"};
  SampleRun now = SampleRun(leaks).add(AttemptSeen{1, attempt});
  EXPECT_EQ(gate_of(compared(now, leaks)).exit_code, 1);
  EXPECT_EQ(gate_of(compared(now, now)).exit_code, 0);

  SampleRun with_known = now;
  start_event(with_known).known = {{.tests = {"S.A"}}, {.finding = "9f2c41d07be3"}};
  EXPECT_EQ(gate_of(with_known.results()).exit_code, 1);

  attempt = {.process = 2, .status = Status::failed, .findings = {"9f2c41d07be3"}};
  EXPECT_EQ(gate_of(compared(now.add(AttemptSeen{1, attempt}), leaks)).exit_code, 0);
  EXPECT_EQ(gate_of(with_known.add(AttemptSeen{1, attempt}).results()).exit_code, 0);
}

TEST(Baseline, AFurtherLeakingStackIsNewThoughTheObjectsAreNoMore) {
  const auto leaks = [](const std::vector<std::uint64_t>& objects_by_stack) {
    SampleRun run = SampleRun({"S.A"}).finds_leak().leaks_in(0);
    for (const std::uint64_t objects : objects_by_stack) {
      run.add(FindingSighted{.id = "9f2c41d07be3", .process = 1, .test = 0, .objects = objects});
    }
    return run.end();
  };
  EXPECT_EQ(gate_of(compared(leaks({4}), leaks({5}))).exit_code, 0);
  EXPECT_EQ(gate_of(compared(leaks({1, 1}), leaks({5}))).exit_code, 1);
}

}  // namespace
}  // namespace sanrun
