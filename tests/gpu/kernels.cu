#include "gpu_runtime.hpp"
#include "kernels.hpp"

constexpr int threads_per_block = 128;

__global__ void ramp(int* values, int count, int step) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) values[index] = index * step;
}

__global__ void sum(const int* values, int count, int* total) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) atomicAdd(total, values[index]);
}

__global__ void wild_write(int* target, long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
  *target = 1;
}

static int blocks_for(int count) { return (count + threads_per_block - 1) / threads_per_block; }

void launch_ramp(int* values, int count, int step) {
  ramp<<<blocks_for(count), threads_per_block>>>(values, count, step);
}

void launch_sum(const int* values, int count, int* total) {
  sum<<<blocks_for(count), threads_per_block>>>(values, count, total);
}

void launch_wild_write() { wild_write<<<1, 1>>>(reinterpret_cast<int*>(0x10), 10'000'000); }
