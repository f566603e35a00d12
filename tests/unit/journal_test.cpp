#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "gate/gate.hpp"
#include "journal/reader.hpp"
#include "journal/writer.hpp"
#include "model/error.hpp"
#include "results/fold.hpp"
#include "sample_run.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

class Journal : public testing::Test {
 protected:
  std::string write(const std::vector<Event>& events) const {
    JournalWriter writer(path);
    for (const Event& event : events) writer.append(event);
    writer.flush();
    return read_file(path, SIZE_MAX);
  }

  std::vector<Event> read() const {
    std::vector<Event> events;
    read_journal(path, [&](const Event& event) { events.push_back(event); });
    return events;
  }

  std::string refusal_of(const std::string& text) const {
    write_file(path, text);
    try {
      fold_journal(path);
    } catch (const UsageError& error) {
      return error.what();
    }
    return "accepted";
  }

  ScratchFolder folder;
  std::filesystem::path path = folder.path() / "journal.jsonl";
};

TEST_F(Journal, KeepsEveryFieldOfEveryEvent) {
  const Finding finding{"id",      Tool::tsan, "kind",
                        "summary", "f",        "a.cpp",
                        3,         {"f", "g"}, {{"title", {{"f", "a.cpp", 3, 4, "lib.so", 5, true, true}}}},
                        6,         7,          {{"former", "f", 6, 7, true}},
                        "",        "text"};
  const std::vector<Event> events{
      RunStarted{"1.0", 17, "/cwd", 2, 4, "--shard", 9, 3, {{"leak:x", "l.supp", 2, true, true}}, {"sanrun"}},
      BinarySelected{"empty", "/empty"},
      BinarySelected{"b",
                     "/b",
                     {"--x"},
                     {{"K", "V"}},
                     {{"A.a", "a.cpp", 1}, {"A.b", "a.cpp", 2, true}, {"B.a", "b.cpp", 3, true}, {"B.b"}}},
      ProcessStarted{1, 1, Purpose::witness, 2, 0.5, {0, 1, 3}, "logs/process-1.log"},
      AttemptSeen{3, {1, Status::passed, 0.004123}},
      VerdictReached{3, {Status::passed}},
      AttemptSeen{
          1, {1, Status::crashed, 0.5, 0, {"id"}, true, true, "message", "report", std::string("o\0\n", 3)}},
      VerdictReached{1,
                     {Status::crashed,
                      true,
                      true,
                      true,
                      true,
                      true,
                      0,
                      {"id"},
                      {{1, Clearing::Cause::sick_gpu, 2}},
                      "reason"}},
      FindingFound{1, finding},
      FindingSighted{"id", 1, 1, 0, {Place::Kind::child, "suite", "B.c"}, 8, 9},
      DeathReportSeen{2, finding},
      ProblemSeen{ProblemSeen::Kind::no_verdict,
                  0,
                  1,
                  {Place::Kind::listing, "suite"},
                  "title",
                  "detail",
                  "remedy",
                  Status::timeout,
                  3},
      ProblemSeen{},
      WarningRaised{"warning"},
      ProcessEnded{1,
                   1.5,
                   0.25,
                   "exited",
                   {{"leak:x", 2, 64}},
                   1,
                   4096,
                   ProcessEnded::Ending::stopped,
                   Reach::unclear,
                   2,
                   {3, 1},
                   {"id"},
                   true,
                   true,
                   true,
                   {"kind"}},
      RunEnded{2.5, 15}};
  write(events);
  const std::vector<Event> again = read();
  ASSERT_EQ(again.size(), events.size());
  for (std::size_t index = 0; index < events.size(); ++index)
    EXPECT_TRUE(again[index] == events[index]) << index;
}

TEST_F(Journal, OfTheFirstReleaseGivesValuesForItsSentences) {
  write_file(path, R"({"journal":"sanrun","format":1}
{"event":"process","purpose":"fixtures"}
{"event":"sighting","suite":"S","place":"in the tear-down of suite S, or between its tests"}
{"event":"baseline_had","scope":"suite a on b on gfx90a","suite":"","place":"in S.a, or in a test that always runs with it"}
{"event":"baseline","scopes":["the tests","the tests on sm_90"]}
{"event":"attempt","attempt":{"status":"crashed","message":"it died\nbefore that, it had failed:\nwrong"}}
)");
  const std::vector<Event> events = read();
  ASSERT_EQ(events.size(), 5U);
  EXPECT_EQ(std::get<ProcessStarted>(events[0]).purpose, Purpose::witness);
  EXPECT_EQ(std::get<FindingSighted>(events[1]).place, (Place{Place::Kind::suite_tear_down, "S"}));
  EXPECT_EQ(std::get<BaselineHad>(events[2]).scope, (Scope{"a on b", "gfx90a"}));
  EXPECT_EQ(std::get<BaselineHad>(events[2]).place, (Place{Place::Kind::test_or_its_twin, "", "S.a"}));
  EXPECT_EQ(std::get<BaselineChosen>(events[3]).scopes, (std::vector<Scope>{{}, {"", "sm_90"}}));
  EXPECT_TRUE(std::get<AttemptSeen>(events[4]).attempt.failed_before_dying);
}

TEST_F(Journal, OpensWhenCutAtAnyByteAndIsGreenOnlyWhenWhole) {
  const std::string whole =
      write(SampleRun({"A.ä", "A.b"}).ends_as(0, Status::passed).ends_as(1, Status::skipped).end().events);
  std::size_t passed_before = 0;
  for (std::size_t size = 0; size <= whole.size(); ++size) {
    write_file(path, whole.substr(0, size));
    const Results results = fold_journal(path);
    ASSERT_EQ(gate_of(results).exit_code, size + 1 >= whole.size() ? 0 : 3) << size;
    ASSERT_GE(results.counts.passed, std::exchange(passed_before, results.counts.passed));
  }
  EXPECT_EQ(passed_before, 1U);
}

// In any order, with one red test at least. Some of those had passed before their leak was found.
SampleRun random_red_run(std::mt19937& random) {
  std::vector<TestIndex> order{0, 1, 2, 3};
  std::ranges::shuffle(order, random);
  SampleRun run({"A.a", "A.b", "B.a", "B.b"});
  run.finds_leak();
  for (const TestIndex test : order) {
    constexpr std::array endings{Status::passed, Status::skipped, Status::failed, Status::crashed,
                                 Status::timeout};
    if (test == 0 || random() % 4 == 0) {
      run.add(AttemptSeen{test, {.process = 1, .status = Status::passed}}).leaks_in(test);
    } else {
      run.ends_as(test, endings.at(random() % endings.size()));
    }
  }
  return run.end();
}

TEST_F(Journal, OfARedRunCutAnywhereIsNeverGreenAndKeepsEveryVerdict) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    std::mt19937 random(seed);
    const SampleRun run = random_red_run(random);
    const Results last = run.results();
    const std::string whole = write(run.events);
    std::set<std::string> decided;
    for (std::size_t size = 0; size <= whole.size(); ++size) {
      const bool is_at_line_end = size == 0 || whole[size - 1] == '\n' || whole[size] == '\n';
      if (!is_at_line_end && random() % 64 != 0) continue;
      write_file(path, whole.substr(0, size));
      const Results results = fold_journal(path);
      ASSERT_NE(gate_of(results).exit_code, 0) << seed << " " << size;
      for (std::size_t index = 0; index < results.tests.size(); ++index) {
        const TestResult& test = results.tests[index];
        if (test.status() != Status::not_run) decided.insert(test.name());
        ASSERT_EQ(test.status(), decided.contains(test.name()) ? last.tests[index].status() : Status::not_run)
            << seed << " " << size;
      }
    }
    EXPECT_EQ(decided.size(), last.tests.size());
  }
}

TEST_F(Journal, StoresManyPassesInFewRecords) {
  constexpr TestIndex count = 5000;
  SampleRun run(std::vector<std::string>(count, "A.a"));
  for (TestIndex test = 0; test < count; ++test) run.ends_as(test, Status::passed);
  const std::string text = write(run.end().events);
  EXPECT_LT(split(text, '\n').size(), 12U);
  EXPECT_EQ(fold_journal(path).counts.passed, count);
}

TEST_F(Journal, KeepsTheOrderOfAPassAndALaterRedVerdict) {
  write(SampleRun({"A.a"}).ends_as(0, Status::passed).ends_as(0, Status::failed).end().events);
  EXPECT_EQ(fold_journal(path).tests.at(0).status(), Status::failed);
}

TEST_F(Journal, ADevicesNumberMayExceedTheNumberOfTests) {
  write(SampleRun({"A.a"}).add(ProcessStarted{.process = 2, .tests = {0}, .devices = {6, 7}}).events);
  EXPECT_EQ(fold_journal(path).processes.at(2).devices, (std::vector<std::uint32_t>{6, 7}));
}

TEST_F(Journal, ReplacesBrokenUtf8) {
  write(SampleRun({"A.\xFF"}).events);
  EXPECT_EQ(fold_journal(path).tests.at(0).name(), "A.\uFFFD");
}

TEST_F(Journal, PassesOverWhatItDoesNotKnowAndWhatAnEditorAdds) {
  const std::string plain = write(SampleRun({"A.a"}).ends_as(0, Status::passed).end().events);
  const std::vector<Event> expected = read();
  std::string edited = "\xEF\xBB\xBF";
  for (const std::string_view line : split(plain, '\n')) {
    edited.append(R"({"later":[1],)").append(line.substr(1)).append("\r\n\r\n{\"event\":\"later\"}\r\n");
  }
  write_file(path, edited);
  EXPECT_TRUE(read() == expected);
}

TEST_F(Journal, RefusesANewerFormat) {
  EXPECT_TRUE(contains(refusal_of("{\"journal\":\"sanrun\",\"format\":2}\n"), "use a newer sanrun"));
}

TEST_F(Journal, NamesTheDamagedLine) {
  const std::string start = write(SampleRun({"A.a"}).events);
  for (const std::string line :
       {"{\"event\":", "[]", R"({"event":"verdict","test":1})",
        R"({"event":"verdict","verdict":{"status":"fine"}})",
        R"({"event":"process","tests":[[0,4000000000]]})", R"({"event":"finding","binary":7})",
        R"({"event":"passes","tests":[],"verdicts":[1],"processes":[],"microseconds":[]})",
        R"({"event":"process","tests":[1]})", R"({"event":"process","binary":1,"tests":[0]})",
        R"({"event":"verdict","test":4294967296})", R"({"event":"verdict","test":-1e308})",
        R"({"event":"verdict","verdict":"failed"})", R"({"event":"run_end","signal":128})",
        R"({"event":"run_end","seconds":1e308})", R"({"event":"run","unix_time":9223372036854775807})",
        R"({"event":"run","shard_count":0})"}) {
    EXPECT_TRUE(contains(refusal_of(start + line + "\n"), "journal.jsonl:6: this line is damaged")) << line;
  }
}

}  // namespace
}  // namespace sanrun
