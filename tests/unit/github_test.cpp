#include "report/github.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "os/files.hpp"
#include "report/checkout.hpp"
#include "report/reports.hpp"
#include "report/summary_markdown.hpp"
#include "sample_run.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

// The first `known` of its tests are known failures.
Results red_results(TestIndex count, TestIndex known, const std::string& text) {
  std::vector<std::string> names(count);
  for (TestIndex test = 0; test < count; ++test)
    names[test] = (test < known ? "Old.t" : "New.t") + std::to_string(test) + text;
  SampleRun run(names);
  std::get<RunStarted>(run.events[0]).known = {{.tests = {"Old.*"}, .reason = "bug 1"}};
  for (TestIndex test = 0; test < count; ++test) {
    run.add(AttemptSeen{test, {.process = 1, .status = Status::failed, .message = text}});
    run.add(VerdictReached{test, {.status = Status::failed}});
    run.add(WarningRaised{names[test]});
  }
  return run.end().results();
}

TEST(Checkout, FindsASourceByTheLongestEndOfItsPath) {
  const ScratchFolder scratch;
  const std::filesystem::path root = scratch.path() / "gemm";
  for (const char* name : {"gemm/a.cpp", "gemm/src/a.cpp", "gemm/gemm/src/a.cpp", "outside.cpp"}) {
    create_directories((scratch.path() / name).parent_path());
    write_file(scratch.path() / name, "");
  }
  Checkout checkout({{"GITHUB_WORKSPACE", root.string() + "/"}});
  const auto found = [&](const std::string& file) {
    return checkout.place_of(file, 1).value_or(SourcePlace{}).file;
  };
  EXPECT_EQ(found(root / "src/a.cpp"), "src/a.cpp");
  EXPECT_EQ(found("/other/machine/build/../src/./a.cpp"), "src/a.cpp");
  EXPECT_EQ(found("../../src/a.cpp"), "src/a.cpp");
  EXPECT_EQ(found("/other/a.cpp"), "a.cpp");
  for (const char* absent : {"", "src", "../outside.cpp", "/src/b.cpp"})
    EXPECT_EQ(found(absent), "") << absent;
  EXPECT_EQ(found(scratch.path() / "outside.cpp"), "");

  const Stack stack{.frames = {{.file = "/usr/include/a.cpp", .line = 1},
                               {.file = "/lib/b.cpp", .line = 2, .is_user_code = true},
                               {.file = "/x/src/a.cpp", .line = 3, .is_user_code = true}}};
  EXPECT_EQ(checkout.place_of(Finding{.stacks = {stack}}).value_or(SourcePlace{}).line, 3);
}

TEST(Annotations, StayWithinWhatGitHubKeeps) {
  const Results results = red_results(60, 30, std::string(5000, '\x01'));
  const std::string text = github_annotations(results, Reruns(results, "out"), {});
  const std::vector<std::string_view> lines = split(text, '\n');
  ASSERT_EQ(lines.size(), 20U);
  EXPECT_TRUE(lines[0].starts_with("::error title=New.t30"));
  EXPECT_EQ(lines[9], "::error title=sanrun::and 21 more, in the result folder");
  EXPECT_TRUE(lines[10].starts_with("::notice title=Old.t0"));
  for (const std::string_view line : lines) EXPECT_LE(line.size() - line.find("::", 2), 4096U);
}

TEST(Summary, FitsItsRoomWithNewFailuresFirstAndKnownOnesFolded) {
  for (const char filler : {'x', '`', '\x01', '\n'}) {
    const Results results = red_results(50, 25, std::string(3000, filler));
    for (const std::size_t room : {largest_summary, std::size_t{1000}}) {
      const std::string text = summary_markdown(results, Reruns(results, "out"), room);
      EXPECT_LE(text.size(), room);
      const std::size_t fold = text.find("<details><summary>Known red tests (25)");
      ASSERT_NE(fold, std::string::npos);
      EXPECT_TRUE(text.ends_with("</details>\n"));
      if (room != largest_summary) continue;
      EXPECT_LT(text.find("New.t25"), fold);
      EXPECT_GT(text.find("Old.t0"), fold);
    }
  }
}

TEST(Sarif, GivesEveryResultALocationAndItsStanding) {
  const Stack twice{.title = "thread [1](2) {0}", .frames = {{.file = "/no such/a#.cpp", .line = 3}}};
  SampleRun run({"A.a"});
  std::get<RunStarted>(run.events[0]).known = {{.finding = "9f2c41d07be3", .reason = "bug 1"}};
  run.finds_leak().leaks_in(0).add(FindingFound{0, {.id = "0", .kind = "race", .stacks = {twice, twice}}});
  Results results = run.results();
  results.baseline = Comparison{.known_findings = {"9f2c41d07be3"}};
  const ScratchFolder folder;
  write_sarif(results, Reruns(results, folder.path()), folder.path() / "sarif");
  const auto log = nlohmann::json::parse(read_file(folder.path() / "sarif", SIZE_MAX))["runs"][0];
  EXPECT_EQ(log["invocations"][0]["executionSuccessful"], false);
  ASSERT_EQ(log["results"].size(), 1U);
  auto known = log["properties"]["knownFindings"].at(0);
  EXPECT_EQ(known["locations"][0]["physicalLocation"],
            nlohmann::json::parse(R"({"artifactLocation": {"uri": "gemm-test"}})"));
  EXPECT_EQ(known["baselineState"], "unchanged");
  EXPECT_EQ(known["level"], "warning");
  EXPECT_EQ(known["suppressions"][0]["justification"], "bug 1");
  auto fresh = log["results"][0];
  EXPECT_EQ(fresh["baselineState"], "new");
  EXPECT_EQ(fresh["suppressions"], nlohmann::json::array());
  ASSERT_EQ(fresh["stacks"].size(), 1U);
  EXPECT_EQ(fresh["stacks"][0]["message"]["text"], "thread \\[1\\](2) {{0}}");
  EXPECT_EQ(fresh["stacks"][0]["frames"][0]["location"]["physicalLocation"]["artifactLocation"]["uri"],
            "file:///no%20such/a%23.cpp");
}

}  // namespace
}  // namespace sanrun
