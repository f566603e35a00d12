#include "text/name_filter.hpp"

#include <gtest/gtest.h>

namespace sanrun {

TEST(NameFilter, FollowsGoogleTestsGrammar) {
  const NameFilter filter("Gemm.*:Copy.?ne-*Slow*:Gemm.Split");
  EXPECT_TRUE(filter.selects("Gemm.Small"));
  EXPECT_TRUE(filter.selects("Copy.One"));
  EXPECT_FALSE(filter.selects("Copy.None"));
  EXPECT_FALSE(filter.selects("Gemm.VerySlow"));
  EXPECT_FALSE(filter.selects("Gemm.Split"));
}

TEST(NameFilter, OnlyNegativePatternsSelectTheRest) {
  EXPECT_TRUE(NameFilter("-:*stress*").selects("A.quick"));
  EXPECT_FALSE(NameFilter("-:*stress*").selects("A.stress_1"));
}

TEST(NameFilter, BracketsAreOrdinaryAndStarsBacktrack) {
  EXPECT_TRUE(glob_matches("a[1]*b", "a[1]bxb"));
  EXPECT_FALSE(glob_matches("a[1]", "a1"));
}

TEST(NameFilter, ANamesPatternSelectsIt) {
  EXPECT_EQ(pattern_for_name("Dyn.a-b:c*d"), "Dyn.a?b?c?d");
  EXPECT_TRUE(NameFilter(pattern_for_name("Dyn.a-b:c*d")).selects("Dyn.a-b:c*d"));
}

}  // namespace sanrun
