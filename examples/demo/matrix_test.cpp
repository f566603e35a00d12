#include "matrix.hpp"

#include <gtest/gtest.h>

namespace {

Matrix two_by_three() { return {2, 3, {1, 2, 3, 4, 5, 6}}; }

TEST(Gemm, MultipliesByItsTranspose) {
  const std::vector<float> expected{14, 32, 32, 77};
  EXPECT_EQ(multiply(two_by_three(), transpose(two_by_three())).values, expected);
}

TEST(Gemm, SplitsTheInnerDimension) {
  EXPECT_EQ(multiply(two_by_three(), identity(3), 2).values, two_by_three().values);
}

TEST(Gemm, TakesMoreSplitsThanColumns) {
  EXPECT_EQ(multiply(two_by_three(), identity(3), 8).values, two_by_three().values);
}

TEST(Shape, TransposesTwice) {
  EXPECT_EQ(transpose(transpose(two_by_three())).values, two_by_three().values);
}

TEST(Shape, RepeatsTheLastRow) {
  Matrix matrix = two_by_three();
  repeat_last_row(matrix);
  EXPECT_EQ(matrix.at(2, 1), 5);
}

TEST(Norm, OfPositiveValues) { EXPECT_EQ(max_norm(two_by_three()), 6); }

TEST(Norm, OfNegativeValues) { EXPECT_EQ(max_norm({1, 2, {3, -7}}), 7); }

class Identity : public testing::TestWithParam<std::size_t> {};

TEST_P(Identity, KeepsItsTraceWhenSquared) {
  const Matrix matrix = identity(GetParam());
  EXPECT_EQ(trace(multiply(matrix, matrix)), static_cast<float>(GetParam()));
}

INSTANTIATE_TEST_SUITE_P(Sizes, Identity, testing::Range<std::size_t>(1, 41));

}  // namespace
