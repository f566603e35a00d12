#include <gtest/gtest.h>

#include "config/shard.hpp"
#include "config/values.hpp"
#include "model/error.hpp"

namespace sanrun {
namespace {

// "2/4 SHARD_INDEX", or the error's message.
std::string shard_chosen(const std::optional<std::string>& flag, const Environment& environment) {
  try {
    const WithOrigin<Shard> shard = choose_shard(flag, environment);
    return std::to_string(shard.value.index) + "/" + std::to_string(shard.value.count) + " " + shard.origin;
  } catch (const UsageError& error) {
    return error.what();
  }
}

TEST(Values, Counts) {
  EXPECT_EQ(parse_count(" 1\r\n", "-j", 1, 8), 1U);
  EXPECT_EQ(parse_count("08", "-j", 1, 8), 8U);
  for (const char* text : {"", "0", "9", "-1", "2.0", "2x", "1 2", "18446744073709551617"}) {
    EXPECT_THROW(parse_count(text, "-j", 1, 8), UsageError) << text;
  }
}

TEST(Values, Times) {
  for (const char* text : {"90", "90s", " 90 S\r", "1.5m", "1.5min", "90000ms", "0.025h"}) {
    EXPECT_DOUBLE_EQ(parse_seconds(text, "--timeout"), 90) << text;
  }
  for (const char* text : {"", "s", "0", "-1", "inf", "nan", "1e999", "1d", "1m30s", "1,5"}) {
    EXPECT_THROW(parse_seconds(text, "--timeout"), UsageError) << text;
  }
}

TEST(Values, Choices) {
  EXPECT_EQ(parse_choice(" Test ", "--isolate", {"batch", "test"}), "test");
  EXPECT_THROW(parse_choice("tes", "--isolate", {"batch", "test"}), UsageError);
}

TEST(ShardSetting, ComesFromTheFlagOrEitherPairOfVariables) {
  EXPECT_EQ(shard_chosen({}, {}), "1/1 ");
  EXPECT_EQ(shard_chosen(" 2 / 4", {{"SHARD_INDEX", "broken"}}), "2/4 --shard");
  EXPECT_EQ(shard_chosen({}, {{"SHARD_INDEX", "4\r"}, {"TOTAL_SHARDS", "4"}}), "4/4 SHARD_INDEX");
  EXPECT_EQ(shard_chosen({}, {{"GTEST_SHARD_INDEX", "0"}, {"GTEST_TOTAL_SHARDS", "4"}}),
            "1/4 GTEST_SHARD_INDEX");
  EXPECT_EQ(shard_chosen({}, {{"SHARD_INDEX", ""}, {"TOTAL_SHARDS", ""}}), "1/1 ");
  EXPECT_EQ(shard_chosen({}, {{"TOTAL_SHARDS", "1"}}), "1/1 SHARD_INDEX");
}

TEST(ShardSetting, NamesWhatIsWrong) {
  for (const std::string flag :
       {"0/4", "5/4", "1/0", "2", "1/2/3", "1/100001", "a/b", "1/99999999999999999999"}) {
    EXPECT_TRUE(shard_chosen(flag, {}).starts_with("--shard is '" + flag + "'")) << flag;
  }
  EXPECT_EQ(shard_chosen({}, {{"SHARD_INDEX", "0"}, {"TOTAL_SHARDS", "4"}}),
            "SHARD_INDEX is '0'; give a whole number from 1 to 4");
  EXPECT_EQ(shard_chosen({}, {{"GTEST_SHARD_INDEX", "4"}, {"GTEST_TOTAL_SHARDS", "4"}}),
            "GTEST_SHARD_INDEX is '4'; give a whole number from 0 to 3");
  for (const char* name : {"SHARD_INDEX", "TOTAL_SHARDS", "GTEST_SHARD_INDEX", "GTEST_TOTAL_SHARDS"}) {
    EXPECT_TRUE(shard_chosen({}, {{name, "2"}}).starts_with("only one of")) << name;
  }
}

TEST(ShardSetting, BothPairsMustAgree) {
  Environment both{
      {"SHARD_INDEX", "2"}, {"TOTAL_SHARDS", "4"}, {"GTEST_SHARD_INDEX", "1"}, {"GTEST_TOTAL_SHARDS", "4"}};
  EXPECT_EQ(shard_chosen({}, both), "2/4 SHARD_INDEX");
  both["GTEST_SHARD_INDEX"] = "2";
  EXPECT_THROW(choose_shard({}, both), UsageError);
}

TEST(ReplayFile, IsReadAsEditorsSaveIt) {
  EXPECT_EQ(parse_test_names("\xef\xbb\xbfS.One\r\n\r\n  S.Two \nS.One"),
            (std::set<std::string, std::less<>>{"S.One", "S.Two"}));
}

}  // namespace
}  // namespace sanrun
