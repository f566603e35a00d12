// Stands in front of the CUDA calls that make or release something on a device. Each is passed on unchanged.
#include "probe/gpu/calls.hpp"

using sanrun::probe::chose_device;
using sanrun::probe::Extent;
using sanrun::probe::made;
using sanrun::probe::PitchedPointer;
using sanrun::probe::released;
using sanrun::probe::was_reset;
using Object = sanrun::probe::DeviceObject;

#pragma GCC visibility push(default)
extern "C" {
int cudaMalloc(void** out, size_t size) {
  return made(SANRUN_REAL(cudaMalloc)(out, size), Object::memory, out, size);
}
int cudaMallocManaged(void** out, size_t size, unsigned flags) {
  return made(SANRUN_REAL(cudaMallocManaged)(out, size, flags), Object::managed, out, size);
}
int cudaMallocHost(void** out, size_t size) {
  return made(SANRUN_REAL(cudaMallocHost)(out, size), Object::pinned, out, size);
}
int cudaHostAlloc(void** out, size_t size, unsigned flags) {
  return made(SANRUN_REAL(cudaHostAlloc)(out, size, flags), Object::pinned, out, size);
}
int cudaMallocAsync(void** out, size_t size, void* stream) {
  return made(SANRUN_REAL(cudaMallocAsync)(out, size, stream), Object::memory, out, size);
}
int cudaMallocFromPoolAsync(void** out, size_t size, void* pool, void* stream) {
  return made(SANRUN_REAL(cudaMallocFromPoolAsync)(out, size, pool, stream), Object::memory, out, size);
}
int cudaMallocAsync_ptsz(void** out, size_t size, void* stream) {
  return made(SANRUN_REAL(cudaMallocAsync_ptsz)(out, size, stream), Object::memory, out, size);
}
int cudaMallocFromPoolAsync_ptsz(void** out, size_t size, void* pool, void* stream) {
  return made(SANRUN_REAL(cudaMallocFromPoolAsync_ptsz)(out, size, pool, stream), Object::memory, out, size);
}
int cudaMallocPitch(void** out, size_t* pitch, size_t width, size_t height) {
  const int result = SANRUN_REAL(cudaMallocPitch)(out, pitch, width, height);
  return made(result, Object::memory, out, result == 0 ? *pitch * height : 0);
}
int cudaMalloc3D(PitchedPointer* out, Extent extent) {
  const int result = SANRUN_REAL(cudaMalloc3D)(out, extent);
  return made(result, Object::memory, &out->pointer,
              result == 0 ? out->pitch * extent.height * extent.depth : 0);
}
int cudaMallocArray(void** out, const void* format, size_t width, size_t height, unsigned flags) {
  return made(SANRUN_REAL(cudaMallocArray)(out, format, width, height, flags), Object::array, out);
}
int cudaMalloc3DArray(void** out, const void* format, Extent extent, unsigned flags) {
  return made(SANRUN_REAL(cudaMalloc3DArray)(out, format, extent, flags), Object::array, out);
}
int cudaMallocMipmappedArray(void** out, const void* format, Extent extent, unsigned levels, unsigned flags) {
  return made(SANRUN_REAL(cudaMallocMipmappedArray)(out, format, extent, levels, flags), Object::array, out);
}
int cudaStreamCreate(void** out) { return made(SANRUN_REAL(cudaStreamCreate)(out), Object::stream, out); }
int cudaStreamCreateWithFlags(void** out, unsigned flags) {
  return made(SANRUN_REAL(cudaStreamCreateWithFlags)(out, flags), Object::stream, out);
}
int cudaStreamCreateWithPriority(void** out, unsigned flags, int priority) {
  return made(SANRUN_REAL(cudaStreamCreateWithPriority)(out, flags, priority), Object::stream, out);
}
int cudaEventCreate(void** out) { return made(SANRUN_REAL(cudaEventCreate)(out), Object::event, out); }
int cudaEventCreateWithFlags(void** out, unsigned flags) {
  return made(SANRUN_REAL(cudaEventCreateWithFlags)(out, flags), Object::event, out);
}

int cudaFree(void* handle) { return SANRUN_REAL(cudaFree)(released(handle)); }
int cudaFreeHost(void* handle) { return SANRUN_REAL(cudaFreeHost)(released(handle)); }
int cudaFreeArray(void* handle) { return SANRUN_REAL(cudaFreeArray)(released(handle)); }
int cudaFreeMipmappedArray(void* handle) { return SANRUN_REAL(cudaFreeMipmappedArray)(released(handle)); }
int cudaStreamDestroy(void* handle) { return SANRUN_REAL(cudaStreamDestroy)(released(handle)); }
int cudaEventDestroy(void* handle) { return SANRUN_REAL(cudaEventDestroy)(released(handle)); }
int cudaFreeAsync(void* handle, void* stream) { return SANRUN_REAL(cudaFreeAsync)(released(handle), stream); }
int cudaFreeAsync_ptsz(void* handle, void* stream) {
  return SANRUN_REAL(cudaFreeAsync_ptsz)(released(handle), stream);
}

int cudaSetDevice(int device) { return chose_device(SANRUN_REAL(cudaSetDevice)(device), device); }
int cudaDeviceReset() { return was_reset(SANRUN_REAL(cudaDeviceReset)()); }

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
