// An array on the device that frees itself, and fails the test when a call to the runtime does.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <vector>

#include "gpu_runtime.hpp"

class DeviceInts {
 public:
  explicit DeviceInts(int count) : count_(static_cast<std::size_t>(count)) {
    EXPECT_EQ(GPU(Malloc)(&memory_, bytes()), GPU(Success));
    EXPECT_EQ(GPU(Memset)(memory_, 0, bytes()), GPU(Success));
  }
  DeviceInts(const DeviceInts&) = delete;
  DeviceInts& operator=(const DeviceInts&) = delete;
  ~DeviceInts() { EXPECT_EQ(GPU(Free)(memory_), GPU(Success)); }

  int* data() const { return static_cast<int*>(memory_); }

  std::vector<int> to_host() const {
    std::vector<int> values(count_);
    EXPECT_EQ(GPU(Memcpy)(values.data(), memory_, bytes(), GPU(MemcpyDeviceToHost)), GPU(Success));
    return values;
  }

 private:
  std::size_t bytes() const { return count_ * sizeof(int); }

  std::size_t count_;
  void* memory_ = nullptr;
};
