// 1,000 small GPU tests, with three bugs in the middle. Each of the three passes its own assertions.
// GoogleTest runs plain tests before parameterised ones, so those three have a parameter too.
#include <algorithm>

#include "device_ints.hpp"
#include "kernels.hpp"

using Ramp = testing::TestWithParam<int>;
using Planted = testing::TestWithParam<int>;
using Sum = testing::TestWithParam<int>;

TEST_P(Ramp, EndsAtItsLastStep) {
  const int count = GetParam();
  const DeviceInts values(count);
  launch_ramp(values.data(), count, 3);
  EXPECT_EQ(values.to_host().back(), 3 * (count - 1));
}
INSTANTIATE_TEST_SUITE_P(Sizes, Ramp, testing::Range(2, 501));

void stage_on_host(const std::vector<int>& values) {
  int* const staging = new int[values.size()];
  std::copy(values.begin(), values.end(), staging);
  EXPECT_EQ(staging[1], 1);
}

void use_workspace(int count) {
  void* workspace = nullptr;
  ASSERT_EQ(GPU(Malloc)(&workspace, count * sizeof(int)), GPU(Success));
  launch_ramp(static_cast<int*>(workspace), count, 1);
  EXPECT_EQ(GPU(DeviceSynchronize)(), GPU(Success));
}

TEST_P(Planted, HostLeak) {
  const DeviceInts values(64);
  launch_ramp(values.data(), 64, 1);
  stage_on_host(values.to_host());
}

TEST_P(Planted, DeviceLeak) { use_workspace(1024); }

TEST_P(Planted, WildKernel) {
  launch_wild_write();
  EXPECT_EQ(GPU(GetLastError)(), GPU(Success));
}
INSTANTIATE_TEST_SUITE_P(Bugs, Planted, testing::Values(0));

TEST_P(Sum, MatchesTheFormula) {
  const int count = GetParam();
  const DeviceInts values(count);
  const DeviceInts total(1);
  launch_ramp(values.data(), count, 1);
  launch_sum(values.data(), count, total.data());
  EXPECT_EQ(total.to_host().front(), count * (count - 1) / 2);
}
INSTANTIATE_TEST_SUITE_P(Sizes, Sum, testing::Range(2, 500));
