// HIP tests with a device leak, for docs/gpus.md.
#include <gtest/gtest.h>
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__  // NOLINT(readability-identifier-naming)
#endif
#include <hip/hip_runtime_api.h>

namespace {

void* upload(std::size_t bytes) {
  void* buffer = nullptr;
  return hipMalloc(&buffer, bytes) == hipSuccess ? buffer : nullptr;
}

TEST(Buffer, IsReleased) { EXPECT_EQ(hipFree(upload(4096)), hipSuccess); }

TEST(Buffer, IsAllocated) { EXPECT_NE(upload(4096), nullptr); }  // Planted: no hipFree.

}  // namespace
