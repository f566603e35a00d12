#include <gtest/gtest.h>

#include "frameworks/gtest.hpp"
#include "text/name_filter.hpp"

namespace sanrun {
namespace {

using TestCases = std::vector<TestCase>;
using ArgumentList = std::vector<std::string>;

constexpr std::string_view gtest_xml = R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="3" name="AllTests">
  <testsuite name="Gemm" tests="2">
    <testcase name="Split" file="a&amp;b.cpp" line="12" result="skipped" />
    <testcase name="DISABLED_Slow" />
  </testsuite>
  <testsuite name="Sizes/Norm" tests="1">
    <testcase name="Of/0" value_param="&quot;x&quot;" result="completed" />
  </testsuite>
</testsuites>)";

ByteSource source_of(std::string_view text) { return ByteSource(std::string(text)); }

ByteSource byte_by_byte(std::string_view text) {
  return {text.size(),
          [text](std::size_t offset, std::size_t) { return std::string(text.substr(offset, 1)); }};
}

std::optional<TestCases> tests_in(const std::optional<ListedTests>& listed) {
  return listed ? std::optional(listed->tests) : std::nullopt;
}

TEST(GtestListing, ReadsXml) {
  EXPECT_EQ(tests_in(read_gtest_xml_listing(byte_by_byte(gtest_xml))),
            (TestCases{{"Gemm.Split", "a&b.cpp", 12},
                       {.name = "Gemm.DISABLED_Slow", .disabled = true},
                       {"Sizes/Norm.Of/0"}}));
  EXPECT_EQ(read_gtest_skips(source_of(gtest_xml)), std::set<std::string>{"Gemm.Split"});
  EXPECT_EQ(tests_in(read_gtest_xml_listing(source_of("<testsuites/>"))), TestCases{});
}

TEST(GtestListing, TakesNoXmlThatIsCutShortOrForeign) {
  // Without its last byte the closing tag is still whole enough to lose nothing.
  for (std::size_t size = 0; size + 1 < gtest_xml.size(); ++size) {
    EXPECT_FALSE(read_gtest_xml_listing(source_of(gtest_xml.substr(0, size)))) << size;
    EXPECT_FALSE(read_gtest_skips(source_of(gtest_xml.substr(0, size)))) << size;
  }
  EXPECT_FALSE(read_gtest_xml_listing(source_of("<html/>")));
}

TEST(GtestListing, TakesNoXmlThatLacksAStretch) {
  const std::size_t first = gtest_xml.find("<testcase");
  const std::size_t second = gtest_xml.find("<testcase", first + 1);
  EXPECT_FALSE(read_gtest_xml_listing(source_of(std::string(gtest_xml).erase(first, second - first))));
  for (std::size_t at = 0; at < gtest_xml.size(); ++at)
    EXPECT_FALSE(read_gtest_xml_listing(source_of(std::string(gtest_xml).replace(at, 1, 1, '\0')))) << at;
}

TEST(GtestListing, TakesNoTagFromAFailureMessage) {
  EXPECT_EQ(
      read_gtest_skips(byte_by_byte(R"(<testsuites><testsuite name="S"><testcase name="A"><failure><![CDATA[
      " </failure></testcase><testcase name="B" result="skipped"/>]]></failure></testcase></testsuite></testsuites>)")),
      std::set<std::string>());
}

TEST(GtestListing, TakesNoCountedTextThatIsCutShort) {
  constexpr std::string_view text = "S.\n  One  # GetParam() = 1\n  Two\n";
  EXPECT_EQ(tests_in(read_gtest_text_listing(byte_by_byte(text), 2)), (TestCases{{"S.One"}, {"S.Two"}}));
  for (std::size_t size = 0; size < text.size(); ++size)
    EXPECT_FALSE(read_gtest_text_listing(source_of(text.substr(0, size)), 2)) << size;
}

TEST(GtestListing, RestoresNamesFromThePrintedList) {
  ListedTests listed{.tests = {{"S.Two\nlines"}, {"S.Bell"}}};
  compare_with_printed_listing(listed, byte_by_byte("S.\n  Two\nlines  # GetParam() = 1\n  Be\all\n"));
  EXPECT_EQ(listed.tests, (TestCases{{"S.Two\nlines"}, {"S.Be\all"}}));
}

TEST(GtestListing, ReadsTextBetweenBanners) {
  EXPECT_EQ(
      tests_in(read_gtest_text_listing(source_of("Running main() from gtest_main.cc\n"
                                                 "Found 1 device.\n"
                                                 "  gfx90a\n"
                                                 "Loading...\n"
                                                 "\n"
                                                 "Gemm.\r\n"
                                                 "  Split\r\n"
                                                 "Typed/0.  # TypeParam = std::pair<int, int>\n"
                                                 "  Fits\n"
                                                 "Sizes/DISABLED_Norm.\n"
                                                 "  Of/0  # GetParam() = 4.\n"
                                                 "Memory used:\n"
                                                 "  12MB"))),
      (TestCases{{"Gemm.Split"}, {"Typed/0.Fits"}, {.name = "Sizes/DISABLED_Norm.Of/0", .disabled = true}}));
}

TEST(GtestStream, NamesTestsAfterTheirSuite) {
  GtestStream stream;
  EXPECT_TRUE(std::holds_alternative<ProgramStarted>(stream.read("event=TestProgramStart")));
  EXPECT_EQ(std::get<SuiteStarted>(stream.read("event=TestCaseStart&name=Sizes/Gemm")).name, "Sizes/Gemm");
  EXPECT_EQ(std::get<TestStarted>(stream.read("event=TestStart&name=a&b=%41")).name, "Sizes/Gemm.a&b=%41");
  const auto ended = std::get<TestEnded>(stream.read("event=TestEnd&passed=1&elapsed_time=1250ms"));
  EXPECT_TRUE(ended.passed);
  EXPECT_DOUBLE_EQ(ended.seconds, 1.25);
  EXPECT_FALSE(std::get<SuiteEnded>(stream.read("event=TestCaseEnd&passed=0&elapsed_time=1ms")).passed);
  EXPECT_TRUE(std::get<ProgramEnded>(stream.read("event=TestProgramEnd&passed=1")).passed);
}

TEST(GtestStream, NeverTakesABrokenEndForAPass) {
  for (const char* line : {"event=TestEnd", "event=TestEnd&passed=", "event=TestEnd&passed=0&passed=1"}) {
    EXPECT_FALSE(std::get<TestEnded>(GtestStream().read(line)).passed) << line;
  }
}

TEST(GtestStream, DecodesRemarks) {
  const auto remark = std::get<Remark>(
      GtestStream().read("event=TestPartResult&file=a%26b.cpp&line=7&message=x %3D%3D y%0Aat 100%25, 5%"));
  EXPECT_EQ(remark.location, "a&b.cpp:7");
  EXPECT_EQ(remark.text, "x == y\nat 100%, 5%");
}

TEST(GtestStream, TellsAFailureThatSpeaksOfSuccessFromOne) {
  const std::string start = "event=TestPartResult&file=a.cpp&line=7&message=Succeeded";
  EXPECT_TRUE(std::holds_alternative<Remark>(GtestStream().read(start + ", but should not have")));
  EXPECT_TRUE(std::holds_alternative<NothingNew>(GtestStream().read(start + "%0Aa note")));
}

TEST(GtestStream, PassesOverWhatTellsNothing) {
  for (const char* line : {"", "gtest_streaming_protocol_version=1.0", "event=TestIterationStart&iteration=0",
                           "event=TestPartResult&file=a.cpp&line=7&message=Succeeded"}) {
    EXPECT_TRUE(std::holds_alternative<NothingNew>(GtestStream().read(line))) << line;
  }
}

TEST(GtestFlags, SortsTheBinarysArguments) {
  const FrameworkArguments sorted = sort_gtest_arguments(
      {"--data=x", "--gtest_filter=A.*", "--gtest_shuffle", "--gtest_output=xml:a", "--gtest_color=no"}, {});
  EXPECT_EQ(sorted.filter, "A.*");
  EXPECT_EQ(sorted.passed_on, (ArgumentList{"--data=x", "--gtest_color=no"}));
  EXPECT_EQ(sorted.dropped, (ArgumentList{"--gtest_shuffle", "--gtest_output=xml:a"}));
}

TEST(GtestFlags, KnowsWhetherDisabledTestsRun) {
  const Environment asks{{"GTEST_ALSO_RUN_DISABLED_TESTS", "1"}};
  EXPECT_FALSE(sort_gtest_arguments({}, {}).runs_disabled_tests);
  EXPECT_TRUE(sort_gtest_arguments({}, asks).runs_disabled_tests);
  EXPECT_TRUE(sort_gtest_arguments({"--gtest_also_run_disabled_tests"}, {}).runs_disabled_tests);
  EXPECT_FALSE(sort_gtest_arguments({"--gtest_also_run_disabled_tests=false"}, asks).runs_disabled_tests);
}

TEST(GtestFlags, RemovesOnlyTheVariablesThatWouldChangeTheRun) {
  const Environment kept{{"GTEST_COLOR", "no"}, {"REPEAT", "2"}};
  Environment environment = kept;
  for (const char* name : {"GTEST_FILTER", "GTEST_REPEAT", "GTEST_SHARD_INDEX", "XML_OUTPUT_FILE"}) {
    environment[name] = "1";
  }
  remove_gtest_variables(environment);
  EXPECT_EQ(environment, kept);
}

TEST(GtestFilter, JoinsNames) { EXPECT_EQ(gtest_filter_for({"A.a", "B/0.b-c"}, {}), "A.a:B/0.b?c"); }

TEST(GtestFilter, SetsOneNameApartFromItsLookAlikes) {
  const TestCases all{{"S.a-b"}, {"S.a_b"}, {"S.axb"}, {"S.c:d"}, {"S.c-d"}, {"S.e*"}, {"S.ef"}, {"S.efg"}};
  for (const std::string_view name : {"S.a-b", "S.a_b", "S.c:d", "S.e*", "S.ef"}) {
    const NameFilter filter(gtest_filter_for({name}, all));
    for (const TestCase& test : all) EXPECT_EQ(filter.selects(test.name), test.name == name) << name;
  }
}

TEST(GtestFilter, ABatchOfTheAllowedSizeFitsOneArgument) {
  const TestCases all{{"S.a"}, {std::string(99, 'x')}};
  const std::vector<std::string_view> names(names_in_one_argument(all), all[1].name);
  EXPECT_GT(names.size(), 1000U);
  EXPECT_LT(("--gtest_filter=" + gtest_filter_for(names, all)).size(), 128U * 1024);
  EXPECT_EQ(names_in_one_argument({{std::string(200'000, 'x')}}), 1U);
}

}  // namespace
}  // namespace sanrun
