// An array on the device that frees itself, and fails the test when a CUDA call does.
#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <vector>

class DeviceInts {
 public:
  explicit DeviceInts(int count) : count_(static_cast<std::size_t>(count)) {
    EXPECT_EQ(cudaMalloc(&memory_, bytes()), cudaSuccess);
    EXPECT_EQ(cudaMemset(memory_, 0, bytes()), cudaSuccess);
  }
  DeviceInts(const DeviceInts&) = delete;
  DeviceInts& operator=(const DeviceInts&) = delete;
  ~DeviceInts() { EXPECT_EQ(cudaFree(memory_), cudaSuccess); }

  int* data() const { return static_cast<int*>(memory_); }

  std::vector<int> to_host() const {
    std::vector<int> values(count_);
    EXPECT_EQ(cudaMemcpy(values.data(), memory_, bytes(), cudaMemcpyDeviceToHost), cudaSuccess);
    return values;
  }

 private:
  std::size_t bytes() const { return count_ * sizeof(int); }

  std::size_t count_;
  void* memory_ = nullptr;
};
