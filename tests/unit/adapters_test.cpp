#include <fmt/core.h>
#include <gtest/gtest.h>

#include "frameworks/xml_log.hpp"
#include "model/overloaded.hpp"
#include "observe/cmake_regex.hpp"
#include "observe/line_watch.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

bool cmake_finds(std::string_view pattern, std::string_view text) {
  CmakeRegex regex(pattern);
  for (const char& letter : text) regex.feed({&letter, 1});
  regex.finish();
  return regex.is_found();
}

TEST(CmakeRegex, HasCmakesSyntaxAndNotPerls) {
  EXPECT_TRUE(cmake_finds("a.*z", "xa\n\nz"));
  EXPECT_TRUE(cmake_finds("^(ab|c)+d?\n$", "abcab\n"));
  EXPECT_TRUE(cmake_finds("a{2}\\d", "a{2}d"));
  EXPECT_TRUE(cmake_finds("[]x][\\][a-c-][^0-9]", "]\\-\n"));
  EXPECT_TRUE(cmake_finds("^$", ""));
  EXPECT_TRUE(cmake_finds("aab", "aaab"));
  EXPECT_FALSE(cmake_finds("^b", "a\nb"));
  EXPECT_FALSE(cmake_finds("a$", "a\n"));
  EXPECT_FALSE(cmake_finds("\\d", "1"));
  EXPECT_FALSE(cmake_finds("a.", "a"));
}

TEST(CmakeRegex, RejectsWhatCmakeRejects) {
  for (const char* pattern : {"(a", "a)", "[a", "*a", "a**", "(a*)*", "a\\", "[z-a]"})
    EXPECT_THROW(CmakeRegex{pattern}, std::invalid_argument) << pattern;
}

TEST(LineWatch, FindsATextAnywhereInALongLine) {
  const std::vector<std::string> texts{"no GPU"};
  for (const std::size_t before : {0U, 8190U, 100'000U}) {
    LineWatch watch(texts);
    for (const char& letter : "first\n" + std::string(before, ' ') + "no GPU\nlast") watch.feed({&letter, 1});
    EXPECT_EQ(watch.take(), "no GPU") << before;
    EXPECT_EQ(watch.take(), std::nullopt);
  }
}

std::string story_of_xml_log(std::string_view log, std::size_t piece_size) {
  std::vector<TestCase> tests{{"a > b", "t.cpp", 1}, {"a > b", "t.cpp", 1}};
  const Catalog catalog(tests, false);
  XmlLog reader(catalog, "");
  std::vector<FrameworkEvent> events;
  for (std::size_t at = 0; at < log.size(); at += piece_size) reader.read(log.substr(at, piece_size), events);
  std::string story;
  for (const FrameworkEvent& event : events) {
    std::visit(Overloaded{[&](const TestStarted& test) { story += "[" + test.name; },
                          [&](const Remark& remark) {
                            story += fmt::format("|{} {}", remark.location, remark.text);
                          },
                          [&](const TestEnded& end) { story += end.passed ? "|passed]" : "|failed]"; },
                          [&](const ProgramEnded&) { story += "."; }, [](const auto&) {}},
               event);
  }
  return story;
}

TEST(XmlLog, ReadsALogCutAnywhereAndLeavesACrashedTestOpen) {
  const std::string_view log = R"(<?xml version="1.0"?><Catch name="t">
    <TestCase name="a > b" filename="t.cpp" line="1"><Section name="s">
      <Failure filename="t.cpp" line="2"> 1 &lt; 0 </Failure></Section><OverallResult success="false"/></TestCase>
    <TestCase name="a > b" filename="t.cpp" line="1"><FatalErrorCondition>SIGABRT</FatalErrorCondition>
      <OverallResult success="false"/></TestCase></Catch>)";
  for (std::size_t size = 1; size <= log.size(); ++size)
    ASSERT_EQ(story_of_xml_log(log, size), "[a > b|t.cpp:2, in s 1 < 0|failed][a > b #2| SIGABRT") << size;
}

TEST(XmlLog, CutsTheMiddleOfALongElementAndGoesOn) {
  const std::string log = R"(<TestCase name="a > b" filename="t.cpp" line="1"><Failure>head)" +
                          std::string(2'000'000, '.') +
                          R"(tail</Failure><OverallResult success="false"/></TestCase>)";
  const std::string story = story_of_xml_log(log, log.size());
  EXPECT_TRUE(story.starts_with("[a > b| head.") && story.ends_with(".tail|failed]"));
  EXPECT_TRUE(contains(story, cut_mark(2'000'027 - (512 * 1024))));
  for (const std::size_t size : {4075U, 1'000'000U})
    EXPECT_TRUE(story_of_xml_log(log, size) == story) << size;
}

std::optional<ListedTests> boost_listing_of(const std::string& units) {
  return adapter_for(Framework::boost)->read_listing({.file = ByteSource("{\n" + units + "}\n}\n")}, {});
}

std::string boost_unit(std::string_view colour, std::string_view label) {
  return fmt::format("tu2[shape=Mrecord,fontname=Helvetica,color={},label=\"{}\"];\n", colour, label);
}

TEST(BoostListing, HasEachTestWithItsPlace) {
  const auto listed = boost_listing_of(
      boost_unit("green", "S|a.cpp(1)") + "{\n" + boost_unit("yellow", "a|\"b\"|x (2)/a.cpp(3)") +
      boost_unit("green", "c|a.cpp(4)|timeout=1|expected failures=2|labels: @x|y"));
  EXPECT_EQ(listed.value_or(ListedTests()).tests,
            (std::vector<TestCase>{{"S/a|\"b\"", "x (2)/a.cpp", 3, true}, {"S/c", "a.cpp", 4, false}}));
}

TEST(BoostListing, IsRefusedWithEndlessNesting) {
  std::string units;
  for (int depth = 0; depth < 100; ++depth) units += boost_unit("green", "S|a.cpp(1)") + "{\n";
  EXPECT_FALSE(boost_listing_of(units));
}

TEST(DoctestListing, IsNotAnotherDocument) {
  EXPECT_FALSE(adapter_for(Framework::doctest)->read_listing({.file = ByteSource("<testsuites/>")}, {}));
}

FrameworkEvent last_event_of(Framework framework, std::string_view log) {
  const std::unique_ptr<Adapter> adapter = adapter_for(framework);
  std::vector<FrameworkEvent> events;
  adapter->reader({})->read(log, events);
  return events.at(events.size() - 1);
}

TEST(EventReader, CutsTheEndOfALongLine) {
  const std::string line = "event=TestPartResult&message=" + std::string(2'000'000, '.') + "\n";
  EXPECT_EQ(std::get<Remark>(last_event_of(Framework::gtest, line)).text.size(),
            (1U << 20U) - line.find('.'));
}

TEST(EventReader, TakesNoTimeFromAClockThatWasSet) {
  const std::vector<std::pair<Framework, std::string>> logs{
      {Framework::gtest, "event=TestEnd&passed=1&elapsed_time=-5ms\n"},
      {Framework::gtest, "event=TestEnd&passed=1&elapsed_time=1700000000000ms\n"},
      {Framework::catch2, R"(<TestCase><OverallResult durationInSeconds="nan"/></TestCase>)"},
      {Framework::doctest, R"(<TestCase><OverallResultsAsserts duration="1.8e13"/></TestCase>)"},
      {Framework::boost, "Entering test case \"a\"\nLeaving test case \"a\"; testing time: -5us\n"}};
  for (const auto& [framework, log] : logs)
    EXPECT_EQ(std::get<TestEnded>(last_event_of(framework, log)).seconds, 0) << log;
}

}  // namespace
}  // namespace sanrun
