// One bug for each of compute-sanitizer's tools. The argument names it; the program prints what CUDA says.
#include <cstdio>
#include <string_view>

__device__ __noinline__ void store(int* values, int index) { values[index] = index; }

__global__ void overflow(int* values) { store(values, 30 + threadIdx.x); }

__global__ void race(int* values) {
  __shared__ volatile int shared[64];
  shared[threadIdx.x] = threadIdx.x;
  values[threadIdx.x % 32] = shared[63 - threadIdx.x];
}

__global__ void read_unset(int* values) { values[threadIdx.x] += 1; }

__global__ void wrong_mask(int* values) {
  if (threadIdx.x <= 16) __syncwarp(0xffff);
  values[threadIdx.x] = 1;
}

int main(int argc, char** argv) {
  const std::string_view bug = argc > 1 ? argv[1] : "";
  int* values = nullptr;
  if (cudaMalloc(&values, 32 * sizeof(int)) != cudaSuccess) return 2;
  if (bug == "overflow") overflow<<<1, 4>>>(values);
  if (bug == "race") race<<<1, 64>>>(values);
  if (bug == "unset") read_unset<<<1, 2>>>(values);
  if (bug == "mask") wrong_mask<<<1, 32>>>(values);
  std::printf("cudaDeviceSynchronize: %d\n", cudaDeviceSynchronize());
  if (bug != "leak") std::printf("cudaFree: %d\n", cudaFree(values));
}
