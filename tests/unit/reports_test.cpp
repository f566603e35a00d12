#include "report/reports.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "config/timings_reader.hpp"
#include "os/files.hpp"
#include "sample_run.hpp"
#include "text/name_filter.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

class Reports : public testing::Test {
 protected:
  void write(const SampleRun& run) {
    const Results results = run.results();
    write_reports(results, Reruns(results, folder.path()), folder.path());
    json = nlohmann::json::parse(file("results.json"));
    ASSERT_TRUE(junit.load_string(file("junit.xml").c_str()));
  }

  std::string file(const std::string& name) const { return read_file(folder.path() / name, SIZE_MAX); }
  std::string xpath(const char* query) const { return pugi::xpath_query(query).evaluate_string(junit); }

  ScratchFolder folder;
  nlohmann::json json;
  pugi::xml_document junit;
};

TEST_F(Reports, GiveEachPassingTestItsOwnValues) {
  write(SampleRun({"A.a", "P/B.b/0"})
            .ends_as(0, Status::passed)
            .add(AttemptSeen{1, {.process = 2, .status = Status::passed, .seconds = 0.5}})
            .add(VerdictReached{1, {.status = Status::passed}})
            .end());
  EXPECT_EQ(json["gate"], "passed");
  EXPECT_EQ(json["tests"][1], nlohmann::json::parse(R"({
      "id": "gemm-test::P/B.b/0", "name": "P/B.b/0", "binary": "gemm-test", "arch": "", "shard": 1,
      "status": "passed",
      "confirmed": false, "flaky": false, "passes_alone": false, "seconds": 0.5, "findings": [], "reason": "",
      "attempts": [{"process": 2, "status": "passed", "seconds": 0.5}]})"));
  EXPECT_EQ(xpath("//testcase[@classname='gemm-test.P/B'][@name='b/0']/@time"), "0.500");
  EXPECT_EQ(xpath("count(//testcase/*)"), "0");
}

TEST_F(Reports, GiveTimingsThatALaterRunReadsWhateverATestClaims) {
  write(SampleRun({"A.a"})
            .add(AttemptSeen{0, {.process = 1, .status = Status::passed, .seconds = 5e6}})
            .add(VerdictReached{0, {.status = Status::passed}})
            .end());
  Timings timings;
  read_timings(folder.path() / "timings.json", timings);
  EXPECT_EQ(timings.at("gemm-test").test_seconds.at("A.a"), 1e6);
}

TEST_F(Reports, PinAFindingOnItsTest) {
  SampleRun run({"A.a", "A.leaks-1"});
  std::get<BinarySelected>(run.events[1]).arguments = {"--size", "a b"};
  write(run.ends_as(0, Status::passed).finds_leak().leaks_in(1).end());
  const std::string rerun = "sanrun run '/my build/gemm-test' --test A.leaks-1 -- --size 'a b'";
  EXPECT_EQ(json["tests"][1]["rerun"], rerun);
  EXPECT_EQ(json["findings"][0]["rerun"], rerun);
  EXPECT_EQ(json["findings"][0]["tests"], nlohmann::json({"gemm-test::A.leaks-1"}));
  EXPECT_TRUE(contains(xpath("//testcase[2]/failure"), "Direct leak of 64 byte(s)"));
  EXPECT_TRUE(contains(xpath("//testcase[2]/failure"), rerun));
  EXPECT_EQ(xpath("//testcase[2]/system-out"), "own output");
  EXPECT_EQ(xpath("count(//error)"), "0");
}

TEST_F(Reports, JunitIsNeverGreenWhenTheExitCodeIsNot) {
  const SampleRun green = SampleRun({"A.a"}).ends_as(0, Status::passed);
  for (const SampleRun& run :
       {green, SampleRun(green).end(2), SampleRun({"A.a"}).end(), SampleRun(green).finds_leak().end(),
        SampleRun(green).add(ProblemSeen{.title = "set-up failed"}).end(),
        SampleRun(green).add(ProblemSeen{.kind = ProblemSeen::Kind::no_verdict, .binary = 0}).end()}) {
    write(run);
    EXPECT_NE(json["gate"], "passed");
    EXPECT_EQ(xpath("count(//testcase/error)"), "1");
    EXPECT_EQ(xpath("/testsuites/@errors"), "1");
    EXPECT_EQ(xpath("sum(//testsuite/@errors)"), "1");
  }
}

TEST_F(Reports, TellFlakyRerunAndClearedTestsApart) {
  SampleRun run({"A.red", "A.cleared", "A.flaky"});
  run.ends_as(0, Status::crashed).add(AttemptSeen{0, {.process = 2, .status = Status::crashed}});
  for (const TestIndex test : {1U, 2U}) {
    run.add(AttemptSeen{test, {.process = 1, .status = Status::failed, .followed = 0}});
    run.add(AttemptSeen{test, {.process = 3, .status = Status::passed}});
    run.add(VerdictReached{test, {.status = Status::passed, .flaky = test == 2}});
  }
  write(run.end());
  EXPECT_EQ(xpath("concat(count(//failure), count(//rerunFailure), count(//flakyFailure))"), "111");
  EXPECT_EQ(xpath("//flakyFailure/../@name"), "flaky");
  EXPECT_TRUE(contains(xpath("//testcase[@name='cleared']/system-out"), "after A.red"));
  EXPECT_EQ(json["tests"][1]["attempts"][0]["followed"], "gemm-test::A.red");
}

TEST_F(Reports, KeepADeathReportWithoutGating) {
  write(SampleRun({"A.a"})
            .ends_as(0, Status::passed)
            .add(DeathReportSeen{0, {.kind = "double-free", .text = "the text"}})
            .end());
  EXPECT_EQ(json["gate"], "passed");
  EXPECT_EQ(json["tests"][0]["death_reports"][0]["kind"], "double-free");
  EXPECT_TRUE(contains(xpath("//system-err"), "the text"));
}

TEST_F(Reports, ReplayTestsThatPassAloneFromOneListForTheirProcess) {
  SampleRun run({"A.a", "A.b", "A.c", "A.d"});
  for (const TestIndex test : {1U, 2U}) {
    run.ends_as(test, Status::failed)
        .add(VerdictReached{test, {.status = Status::failed, .passes_alone = true}});
  }
  write(run.end());
  EXPECT_TRUE(contains(json["tests"][1]["rerun"].get<std::string>(), "--replay "));
  EXPECT_EQ(json["tests"][1]["rerun"], json["tests"][2]["rerun"]);
  EXPECT_EQ(file("logs/replay-1.txt"), "A.a\nA.b\nA.c\n");
}

TEST_F(Reports, NameATestThatNoFilterSelectsAlone) {
  write(SampleRun({"A.a_b", "A.a-b"}).ends_as(0, Status::passed).ends_as(1, Status::failed).end());
  EXPECT_TRUE(json["tests"][1]["rerun"].get<std::string>().ends_with(" --test A.a-b"));
}

TEST_F(Reports, ReplayTheWholeProcessForALeakThatNoTestIsBlamedFor) {
  write(SampleRun({"A.fills", "A.drops"})
            .finds_leak()
            .leaks_in(0)
            .add(VerdictReached{0, {.status = Status::passed}})
            .ends_as(1, Status::passed)
            .end());
  EXPECT_EQ(json["findings"][0]["tests"].size(), 0U);
  EXPECT_EQ(json["findings"][0]["allocated_during"], nlohmann::json({"gemm-test::A.fills"}));
  EXPECT_TRUE(contains(xpath("//error/@message"), "allocated during A.fills"));
  EXPECT_EQ(file("logs/replay-1.txt"), "A.fills\nA.drops\n");
}

TEST_F(Reports, ShowAFindingOutsideTestsEvenWhenATestHasItToo) {
  write(
      SampleRun({"A.a"})
          .finds_leak()
          .leaks_in(0)
          .add(FindingSighted{.id = "9f2c41d07be3", .process = 1, .place = {Place::Kind::suite_set_up, "A"}})
          .end());
  EXPECT_EQ(json["findings"][0]["suites"], nlohmann::json({"A"}));
  EXPECT_TRUE(contains(xpath("//error/@message"), "in the set-up of suite A"));
}

TEST_F(Reports, GiveNoHitCountWhereTheToolCountsNone) {
  write(SampleRun({}, {{"leak:a", "l.supp", 1, true}, {"vptr:b", "u.supp", 1, false}}).end());
  EXPECT_EQ(json["suppressions"][0]["hits"], 0);
  EXPECT_TRUE(json["suppressions"][1]["hits"].is_null());
}

TEST_F(Reports, KeepAwkwardNamesAsText) {
  const std::vector<std::string> names{"A.\xFF", "A.\xFE", "A.\xFF (2)",
                                       std::string("A.`<b>]]>\0\x1b\n##[x]", 17)};
  SampleRun run(names);
  for (TestIndex test = 0; test < names.size(); ++test) run.ends_as(test, Status::failed);
  write(run.end());
  EXPECT_EQ(xpath("count(//testcase[@name = preceding-sibling::testcase/@name])"), "0");
  EXPECT_EQ(xpath("//testcase[4]/@name"), "`<b>]]>\\x00\\x1b\n##[x]");
  EXPECT_TRUE(contains(file("summary.md"), "`` A.`<b>]]>\\x00\\x1b\\n##\\[x] ``"));
  for (TestIndex test = 0; test < names.size(); ++test) {
    const std::string rerun = json["tests"][test]["rerun"];
    EXPECT_TRUE(NameFilter(split_shell_words(rerun).back()).selects(names[test])) << rerun;
  }
}

}  // namespace
}  // namespace sanrun
