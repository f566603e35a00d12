// A write just past an array stays within the allocator's page, so only a checked kernel sees it.
#include "device_ints.hpp"
#include "kernels.hpp"

void ramp_over(int size, int count) {
  const DeviceInts values(size);
  launch_ramp(values.data(), count, 1);
  EXPECT_EQ(values.to_host().back(), size - 1);
}

TEST(Bounds, Before) { ramp_over(100, 100); }
TEST(Bounds, Overflow) { ramp_over(100, 104); }
TEST(Bounds, After) { ramp_over(100, 100); }
