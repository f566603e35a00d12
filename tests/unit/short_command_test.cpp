#include "os/short_command.hpp"

#include <gtest/gtest.h>

namespace sanrun {
namespace {

TEST(ShortCommand, GivesItsOutputAndEnding) {
  const CommandResult result = run_short_command({"/bin/sh", "-c", "echo $WORD; echo two >&2; exit 3"},
                                                 {{"WORD", "one"}}, std::chrono::minutes(1));
  EXPECT_EQ(result.output, "one\ntwo\n");
  EXPECT_EQ(describe(result.ending), "exited with code 3");
}

TEST(ShortCommand, IsEndedAtItsLimit) {
  const CommandResult result = run_short_command({"/bin/sleep", "600"}, {}, std::chrono::milliseconds(20));
  EXPECT_TRUE(std::holds_alternative<TimedOut>(result.ending));
}

}  // namespace
}  // namespace sanrun
