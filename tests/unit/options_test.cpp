#include "options/options.hpp"

#include <gtest/gtest.h>

#include <random>

#include "host/environment_request.hpp"
#include "model/error.hpp"
#include "options/policy.hpp"
#include "os/files.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

SettledOptions settled_for(Tool runtime, const Environment& variables, bool is_gcc = false) {
  return settle_options(user_options({.inherited = variables}), variables_read_by(runtime, is_gcc));
}

TEST(Options, SplitAtEverySeparatorAndHonourQuotes) {
  const Options options(" a=1,b='x:y z'\tc=\"it's\"\r\nd=:a=2", "test");
  const std::vector<Option> expected = {{"a", "1"}, {"b", "x:y z"}, {"c", "it's"}, {"d", ""}, {"a", "2"}};
  EXPECT_EQ(options.items(), expected);
  EXPECT_EQ(options.get("a"), "2");
}

TEST(Options, RefuseWhatWouldStopTheRuntime) {
  for (const char* text : {"log_path=/my logs", "detect_leaks = 0", "log_path='open"}) {
    EXPECT_THROW(Options(text, "test"), UsageError) << text;
  }
  for (const char* text : {"detect_leaks=maybe", "exitcode=yes"}) {
    EXPECT_THROW(settled_for(Tool::asan, {{"ASAN_OPTIONS", text}}), UsageError) << text;
  }
}

TEST(Options, AnyValueIsReadBackOrRefused) {
  constexpr std::string_view letters = "a/ :,='\"\n";
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string value(random() % 6, ' ');
    for (char& letter : value) letter = letters[random() % letters.size()];
    Environment environment = {{"ASAN_OPTIONS", "path=old:last=1"}};
    try {
      set_option(environment, "ASAN_OPTIONS", "path", value);
    } catch (const UsageError&) {
      EXPECT_TRUE(contains(value, "'") && contains(value, "\"")) << value;
      continue;
    }
    const std::vector<Option> expected = {{"last", "1"}, {"path", value}};
    EXPECT_EQ(Options(environment["ASAN_OPTIONS"], "test").items(), expected);
  }
}

TEST(Options, ACommonOneGoesToTheVariablesThatAreSet) {
  Environment environment = {{"ASAN_OPTIONS", "a=1"}, {"UBSAN_OPTIONS", ""}, {"JAVA_OPTIONS", "-x"}};
  set_common_option(environment, "log_path", "/l");
  const Environment expected = {
      {"ASAN_OPTIONS", "a=1:log_path=\"/l\""}, {"UBSAN_OPTIONS", "log_path=\"/l\""}, {"JAVA_OPTIONS", "-x"}};
  EXPECT_EQ(environment, expected);
}

TEST(UserOptions, AnOverrideBeatsAnInheritedVariableThatIsReadLater) {
  OptionsByTool options = user_options(
      {.inherited = {{"ASAN_OPTIONS", "a=1:b=1"}, {"UBSAN_OPTIONS", "detect_leaks=0:halt_on_error=0"}},
       .overrides = {{"ASAN_OPTIONS", "b=2:detect_leaks=1:halt_on_error=1"}}});
  EXPECT_EQ(options[Tool::asan].text(), "a=1:b=2:detect_leaks=1:halt_on_error=1");
  EXPECT_EQ(options[Tool::ubsan].text(), "halt_on_error=0");
}

TEST(UserOptions, AnIncludeIsReadInItsPlace) {
  const ScratchFolder folder;
  write_file(folder.path() / "gemm.opts",
             "\xEF\xBB\xBF"
             "a=2\r\n\r\nb=2\r\n");
  const std::string place = folder.path();
  const EnvironmentRequest request = {
      .inherited = {{"ASAN_OPTIONS",
                     "a=1:include='" + place + "/%b.opts':include_if_exists='" + place + "/none':b=3"}}};
  EXPECT_EQ(user_options(request, "gemm")[Tool::asan].text(), "a=2:b=3");
  EXPECT_EQ(user_options(request)[Tool::asan].get("include"), place + "/%b.opts");
  EXPECT_THROW(user_options(request, "other"), UsageError);
}

TEST(UserOptions, AFileThatIncludesItselfIsRefused) {
  const ScratchFolder folder;
  const std::string text = "include='" + (folder.path() / "loop").string() + "'";
  write_file(folder.path() / "loop", text);
  EXPECT_THROW(user_options({.inherited = {{"LSAN_OPTIONS", text}}}), UsageError);
}

TEST(OptionsPolicy, TheVariableReadLastDecidesOnLeaks) {
  const Environment variables = {{"ASAN_OPTIONS", "detect_leaks=1"}, {"UBSAN_OPTIONS", "detect_leaks=false"}};
  const SettledOptions clang = settled_for(Tool::asan, variables);
  EXPECT_FALSE(clang.detects_leaks);
  EXPECT_EQ(clang.warnings,
            std::vector<Advice>{{"UBSAN_OPTIONS has detect_leaks=false: leaks are not checked"}});
  EXPECT_TRUE(settled_for(Tool::asan, variables, true).detects_leaks);
  EXPECT_TRUE(settled_for(Tool::lsan, {{"ASAN_OPTIONS", "detect_leaks=0"}}).detects_leaks);
  EXPECT_FALSE(settled_for(Tool::tsan, {}).detects_leaks);
}

TEST(OptionsPolicy, NoDefaultUndoesTheUsersValueInAnEarlierVariable) {
  SettledOptions settled = settled_for(Tool::asan, {{"ASAN_OPTIONS", "exitcode=9:malloc_context_size=99"}});
  for (const char* key : {"exitcode", "malloc_context_size", "detect_leaks"}) {
    EXPECT_EQ(settled.options[Tool::lsan].get(key), std::nullopt);
    EXPECT_EQ(settled.options[Tool::ubsan].get(key), std::nullopt);
  }
  EXPECT_EQ(settled.options[Tool::asan].get("exitcode"), "9");
  EXPECT_EQ(settled.warnings, std::vector<Advice>{});
}

TEST(OptionsPolicy, OnlyTheBinarysOwnToolsAreWarnedAbout) {
  const Environment variables = {{"ASAN_OPTIONS", "poison_heap=0"}, {"TSAN_OPTIONS", "report_bugs=0"}};
  SettledOptions settled = settled_for(Tool::asan, variables);
  EXPECT_EQ(settled.warnings,
            std::vector<Advice>{{"ASAN_OPTIONS has poison_heap=0: heap errors are missed"}});
  EXPECT_EQ(settled.options[Tool::tsan].get("report_bugs"), "1");
}

}  // namespace
}  // namespace sanrun
