#include <gtest/gtest.h>

#include <pugixml.hpp>
#include <set>

#include "journal/result_folder.hpp"
#include "report/junit.hpp"
#include "sample_run.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

class JunitLimitsTest : public testing::Test {
 protected:
  static constexpr JunitLimits limits{.file_bytes = 20'000, .total_bytes = 80'000};

  static SampleRun passing(TestIndex count) {
    std::vector<std::string> names(count);
    for (TestIndex test = 0; test < count; ++test) names[test] = "A.t" + std::to_string(test);
    SampleRun run(names);
    for (TestIndex test = 0; test < count; ++test) run.ends_as(test, Status::passed);
    return run.end();
  }

  static void fail(SampleRun& run, TestIndex test, std::string output) {
    run.add(AttemptSeen{test, {.process = 1, .status = Status::failed, .output = std::move(output)}});
    run.add(VerdictReached{test, {.status = Status::failed, .confirmed = true}});
  }

  static void check_counts(pugi::xml_node group) {
    const auto count = [&](const char* query) { return group.select_nodes(query).size(); };
    EXPECT_EQ(group.attribute("tests").as_ullong(), count(".//testcase"));
    EXPECT_EQ(group.attribute("failures").as_ullong(), count(".//testcase/failure"));
    EXPECT_EQ(group.attribute("errors").as_ullong(), count(".//testcase/error"));
  }

  // Also checks what holds for all files.
  void write(const SampleRun& run) {
    const Results results = run.results();
    write_junit_files(results, Reruns(results, folder.path()), folder.path(), limits);
    files.clear();
    total = 0;
    std::multiset<std::string> names;
    while (exists(folder.path() / result_file::junit_part(files.size() + 1))) {
      const std::string text = read_file(folder.path() / result_file::junit_part(files.size() + 1), SIZE_MAX);
      total += text.size();
      EXPECT_LE(text.size(), limits.file_bytes);
      ASSERT_TRUE(files.emplace_back().load_string(text.c_str()));
      for (const auto& group : files.back().select_nodes("//testsuites|//testsuite"))
        check_counts(group.node());
      for (const auto& test : files.back().select_nodes("//testcase"))
        names.insert(test.node().attribute("name").value());
    }
    for (const TestResult& test : results.tests)
      EXPECT_EQ(names.count(test.name().substr(2)), 1U) << test.name();
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}),
              std::ssize(files) + exists(folder.path() / "logs"));
  }

  std::string first_file(const char* query) const {
    return pugi::xpath_query(query).evaluate_string(files.front());
  }

  ScratchFolder folder;
  std::vector<pugi::xml_document> files;
  std::size_t total = 0;
};

TEST_F(JunitLimitsTest, GoesOnInFurtherFilesAndLeavesNoneBehind) {
  write(passing(800));
  EXPECT_EQ(files.size(), 3U);
  EXPECT_EQ(first_file("count(//error)"), "0");
  write(passing(2));
  EXPECT_EQ(files.size(), 1U);
}

TEST_F(JunitLimitsTest, MakesTheFirstFileRedWhenOnlyALaterOneIs) {
  SampleRun run = passing(800);
  fail(run, 799, "");
  write(run);
  EXPECT_TRUE(contains(first_file("//error/@message"), "junit-3.xml"));
}

TEST_F(JunitLimitsTest, CutsOnlyTheLongestTextsAndKeepsTheirEnds) {
  for (const char filler : {'x', '&', '\x01'}) {
    SampleRun run = passing(40);
    fail(run, 0, std::string(500, 's'));
    for (TestIndex test = 1; test < 40; ++test)
      fail(run, test, "head" + std::string(30'000, filler) + "tail");
    write(run);
    EXPECT_LT(total, limits.total_bytes);
    EXPECT_GT(total, limits.total_bytes / 2);
    EXPECT_EQ(first_file("//testcase[1]/system-out"), std::string(500, 's'));
    const std::string cut = first_file("//testcase[2]/system-out");
    EXPECT_TRUE(cut.starts_with("head") && contains(cut, "[sanrun cut ") && cut.ends_with("tail")) << cut;
    EXPECT_TRUE(contains(first_file("//testcase[2]/failure"), "--filter A.t1"));
  }
}

TEST_F(JunitLimitsTest, DropsNoTestWhenTheNamesAloneAreTooMuch) {
  SampleRun run = passing(2000);
  fail(run, 0, "output");
  write(run);
  EXPECT_GT(total, limits.total_bytes);
  EXPECT_EQ(first_file("concat(count(//failure), count(//system-out))"), "10");
}

}  // namespace
}  // namespace sanrun
