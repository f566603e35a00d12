// Stands in front of the CUDA calls that make or release something on a device. Each is passed on unchanged.
#include "probe/gpu/calls.hpp"

#pragma GCC visibility push(default)
extern "C" {
#define SANRUN_CALL(name) cuda##name
#include "probe/gpu/common_wrappers.inc"

int cudaMallocAsync_ptsz(void** out, size_t size, void* stream) {
  return made(SANRUN_REAL(cudaMallocAsync_ptsz)(out, size, stream), Object::memory, out, size);
}
int cudaMallocFromPoolAsync_ptsz(void** out, size_t size, void* pool, void* stream) {
  return made(SANRUN_REAL(cudaMallocFromPoolAsync_ptsz)(out, size, pool, stream), Object::memory, out, size);
}

int cudaFreeAsync_ptsz(void* handle, void* stream) {
  return SANRUN_REAL(cudaFreeAsync_ptsz)(released(handle), stream);
}

// The driver can release what the runtime made.
int cuMemFree_v2(void* handle) { return SANRUN_REAL(cuMemFree_v2)(released(handle)); }
int cuMemFreeHost(void* handle) { return SANRUN_REAL(cuMemFreeHost)(released(handle)); }
int cuStreamDestroy_v2(void* handle) { return SANRUN_REAL(cuStreamDestroy_v2)(released(handle)); }
int cuEventDestroy_v2(void* handle) { return SANRUN_REAL(cuEventDestroy_v2)(released(handle)); }
int cuMemFreeAsync(void* handle, void* stream) {
  return SANRUN_REAL(cuMemFreeAsync)(released(handle), stream);
}
}
#pragma GCC visibility pop
