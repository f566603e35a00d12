#include <gtest/gtest.h>

#include "model/error.hpp"
#include "suppressions/lint.hpp"
#include "suppressions/rules.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

std::string lint_of(const std::string& rule) { return lint_rule({.rule = rule}).value_or(""); }

TEST(SuppressionFile, IsReadAsItsAuthorMeantIt) {
  const auto rules = parse_suppressions(
      "\xEF\xBB\xBF# known\r\n\r\n  Leak : make cache\t# why\r\nrace:f()::{lambda()#1}\r\nbounds:a.cpp", "f");
  const std::vector<SuppressionRule> expected = {{"leak:make cache", "f", 3, true},
                                                 {"race:f()::{lambda()#1}", "f", 4, true},
                                                 {"bounds:a.cpp", "f", 5, false}};
  EXPECT_EQ(rules, expected);
  EXPECT_EQ(suppression_file_for(Tool::lsan, rules), "leak:make cache\n");
  EXPECT_EQ(suppression_file_for(Tool::ubsan, rules), "bounds:a.cpp\n");
  EXPECT_EQ(suppression_file_for(Tool::asan, rules), "");
}

TEST(SuppressionFile, ABadLineIsNamed) {
  const std::vector<std::string> lines = {
      "leak:",   "leak: # why", "leak:# why",    "make_cache",
      "shift:f", "ns::f",       "# old\rleak:f", std::string("l\0e\0", 4)};
  for (const std::string& line : lines) {
    try {
      parse_suppressions("leak:fine\n" + line, "my.supp");
      ADD_FAILURE() << line;
    } catch (const UsageError& error) {
      EXPECT_TRUE(std::string_view(error.what()).starts_with("my.supp:2: ")) << error.what();
    }
  }
}

TEST(SuppressionPattern, MatchesAsTheRuntimesDo) {
  EXPECT_TRUE(suppression_matches("cpp$", "/app/m.cpp"));
  EXPECT_FALSE(suppression_matches("p$", "/app/m.cpp"));  // the first "p" is not the last letter
  EXPECT_TRUE(suppression_matches("^f()$", "f()"));
  EXPECT_FALSE(suppression_matches("^f$", "f()"));
  EXPECT_FALSE(suppression_matches("^emm", "gemm"));
  EXPECT_TRUE(suppression_matches("^*emm", "gemm"));
  EXPECT_TRUE(suppression_matches("g*m*$", "gemm_x"));
  EXPECT_FALSE(suppression_matches("m*g", "gemm"));
  EXPECT_FALSE(suppression_matches("*", ""));
}

TEST(SuppressionLint, NamesRulesThatHideEverything) {
  for (const char* rule :
       {"leak:*", "leak:^", "null:*", "leak:malloc", "leak:main", "leak:libc",
        "leak:testing::", "leak:TestBody", "leak:operator new", "leak:gtest", "race:start_thread"}) {
    EXPECT_TRUE(contains(lint_of(rule), "would hide everything")) << rule;
  }
}

TEST(SuppressionLint, NamesRulesThatCannotMatch) {
  for (const char* rule : {"leak:a.cpp:27", "leak:a.cpp:27:3", "leak:cach?", "leak:_ZN4gemm4initEv",
                           "leak:libgemm\\.so", "leak:\"make_cache\"", "undefined:a.cpp"}) {
    EXPECT_TRUE(contains(lint_of(rule), "never matches")) << rule;
  }
  EXPECT_TRUE(contains(lint_of("leak:run()::$_0"), "first $"));
}

TEST(SuppressionLint, LeavesNarrowRulesAlone) {
  for (const char* rule :
       {"leak:libcuda.so", "leak:^hsa_init$", "leak:Gemm_Split_Test::TestBody", "leak:main_loop",
        "leak:hipMalloc", "null:main", "interceptor_name:strcpy", "vptr_check:_ZN4gemm1AE"}) {
    EXPECT_EQ(lint_of(rule), "");
  }
}

TEST(SuppressionLint, KnowsThatARuleMatchesTheBinarysPath) {
  EXPECT_TRUE(lint_rule_for_binary({.rule = "leak:rocm"}, "/src/rocm/gemm-test"));
  EXPECT_FALSE(lint_rule_for_binary({.rule = "leak:rocm"}, "/src/gemm-test"));
  EXPECT_FALSE(lint_rule_for_binary({.rule = "odr_violation:gemm"}, "/src/gemm-test"));
}

}  // namespace
}  // namespace sanrun
