#include "engine/gpu_sharing.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace sanrun {
namespace {

constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30U;

void watch_for_a_while(GpuSharing& sharing, Usage usage) {
  const std::vector<Usage> processes(4, usage);
  for (int look = 0; look < 200; ++look) sharing.note_usage(processes);
}

TEST(GpuSharing, HalvesOnceForProcessesThatWereCrowdedTogetherAndGrowsBack) {
  GpuSharing sharing(1, 8);
  for (int process = 0; process < 8; ++process) sharing.note_end(true, 8, 0);
  EXPECT_EQ(sharing.per_device(), 4U);
  EXPECT_EQ(sharing.useful_among(8), 4U);
  for (int process = 0; process < 9; ++process) sharing.note_end(false, 4, 0);
  EXPECT_EQ(sharing.per_device(), 8U);
}

TEST(GpuSharing, DividesTheCpusByTheThreadsThatWantOne) {
  GpuSharing sharing(2, 16, HostRoom{16, 100 * gibibyte});
  watch_for_a_while(sharing, {.runnable_threads = 4});
  EXPECT_EQ(sharing.per_device(), 2U);
  watch_for_a_while(sharing, {.runnable_threads = 1});
  EXPECT_EQ(sharing.per_device(), 8U);
  watch_for_a_while(sharing, {.runnable_threads = 99});
  EXPECT_EQ(sharing.per_device(), 1U);
}

TEST(GpuSharing, LeavesMemoryForEachProcessToGrowAsLargeAsTheLargest) {
  GpuSharing sharing(1, 16, HostRoom{16, 40 * gibibyte});
  EXPECT_EQ(sharing.per_device(), 16U);
  sharing.note_end(false, 1, 10 * gibibyte);
  watch_for_a_while(sharing, {.resident_bytes = gibibyte});
  EXPECT_EQ(sharing.per_device(), 3U);
}

TEST(GpuSharing, IsSuggestedOnlyAfterALongRunWithCpusToSpare) {
  EXPECT_TRUE(has_left_most_cpus_idle(60, 70, 16, 1));
  EXPECT_FALSE(has_left_most_cpus_idle(5, 5, 16, 1));
  EXPECT_FALSE(has_left_most_cpus_idle(60, 600, 16, 1));
  EXPECT_FALSE(has_left_most_cpus_idle(60, 10, 8, 8));
  EXPECT_FALSE(has_left_most_cpus_idle(60, 10, 8, 0));
}

}  // namespace
}  // namespace sanrun
