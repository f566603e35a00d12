#include "text/printable.hpp"

#include <gtest/gtest.h>

namespace sanrun {
namespace {

TEST(Printable, KeepsOrdinaryText) { EXPECT_EQ(printable("größe\tstd::vector\n"), "größe\tstd::vector\n"); }

TEST(Printable, SpellsOutControlCharacters) {
  EXPECT_EQ(printable(std::string("a\0\x1b[2J\x7f\r\n\r", 10)), "a\\x00\\x1b[2J\\x7f\n\\x0d");
  EXPECT_EQ(printable("\xC2\x9B\xEF\xBF\xBE\xE2\x80\xA8"), "\\x9b\\ufffe\\u2028");
}

TEST(Printable, ReplacesBrokenUtf8AlsoAtTheEnd) {
  EXPECT_EQ(printable("a\xFFz"), "a\uFFFDz");
  EXPECT_EQ(printable("a\xF0\x9F"), "a\uFFFD");
}

TEST(Printable, DisarmsWorkflowCommands) {
  EXPECT_EQ(printable("::error::a\n \t::group::b"), "\\::error::a\n \t\\::group::b");
  EXPECT_EQ(printable("\u00A0::error::a"), "\u00A0\\::error::a");
  EXPECT_EQ(printable("a ###[error]b ##vso[task.complete]"), "a ###\\[error]b ##vso\\[task.complete]");
}

TEST(Printable, CanKeepToOneLine) { EXPECT_EQ(printable_line("::a\r\n::b"), "\\::a\\n::b"); }

}  // namespace
}  // namespace sanrun
