// Stands in front of the HIP calls that make or release something on a device. Each is passed on unchanged.
#include "probe/gpu/calls.hpp"

using sanrun::probe::chose_device;
using sanrun::probe::Dimensions;
using sanrun::probe::Extent;
using sanrun::probe::made;
using sanrun::probe::PitchedPointer;
using sanrun::probe::released;
using sanrun::probe::used;
using sanrun::probe::was_reset;
using Object = sanrun::probe::DeviceObject;

#pragma GCC visibility push(default)
extern "C" {
int hipMalloc(void** out, size_t size) {
  return made(SANRUN_REAL(hipMalloc)(out, size), Object::memory, out, size);
}
int hipExtMallocWithFlags(void** out, size_t size, unsigned flags) {
  return made(SANRUN_REAL(hipExtMallocWithFlags)(out, size, flags), Object::memory, out, size);
}
int hipMallocManaged(void** out, size_t size, unsigned flags) {
  return made(SANRUN_REAL(hipMallocManaged)(out, size, flags), Object::managed, out, size);
}
int hipMallocAsync(void** out, size_t size, void* stream) {
  return made(SANRUN_REAL(hipMallocAsync)(out, size, stream), Object::memory, out, size);
}
int hipMallocFromPoolAsync(void** out, size_t size, void* pool, void* stream) {
  return made(SANRUN_REAL(hipMallocFromPoolAsync)(out, size, pool, stream), Object::memory, out, size);
}
int hipHostMalloc(void** out, size_t size, unsigned flags) {
  return made(SANRUN_REAL(hipHostMalloc)(out, size, flags), Object::pinned, out, size);
}
int hipHostAlloc(void** out, size_t size, unsigned flags) {
  return made(SANRUN_REAL(hipHostAlloc)(out, size, flags), Object::pinned, out, size);
}
int hipExtHostAlloc(void** out, size_t size, unsigned flags) {
  return made(SANRUN_REAL(hipExtHostAlloc)(out, size, flags), Object::pinned, out, size);
}
int hipMallocHost(void** out, size_t size) {
  return made(SANRUN_REAL(hipMallocHost)(out, size), Object::pinned, out, size);
}
int hipMemAllocHost(void** out, size_t size) {
  return made(SANRUN_REAL(hipMemAllocHost)(out, size), Object::pinned, out, size);
}
int hipMemCreate(void** out, size_t size, const void* properties, unsigned long long flags) {
  return made(SANRUN_REAL(hipMemCreate)(out, size, properties, flags), Object::memory, out, size);
}
int hipMemAllocPitch(void** out, size_t* pitch, size_t width, size_t height, unsigned element_size) {
  const int result = SANRUN_REAL(hipMemAllocPitch)(out, pitch, width, height, element_size);
  return made(result, Object::memory, out, result == 0 ? *pitch * height : 0);
}
int hipMallocPitch(void** out, size_t* pitch, size_t width, size_t height) {
  const int result = SANRUN_REAL(hipMallocPitch)(out, pitch, width, height);
  return made(result, Object::memory, out, result == 0 ? *pitch * height : 0);
}
int hipMalloc3D(PitchedPointer* out, Extent extent) {
  const int result = SANRUN_REAL(hipMalloc3D)(out, extent);
  return made(result, Object::memory, &out->pointer,
              result == 0 ? out->pitch * extent.height * extent.depth : 0);
}
int hipMallocArray(void** out, const void* format, size_t width, size_t height, unsigned flags) {
  return made(SANRUN_REAL(hipMallocArray)(out, format, width, height, flags), Object::array, out);
}
int hipMalloc3DArray(void** out, const void* format, Extent extent, unsigned flags) {
  return made(SANRUN_REAL(hipMalloc3DArray)(out, format, extent, flags), Object::array, out);
}
int hipMallocMipmappedArray(void** out, const void* format, Extent extent, unsigned levels, unsigned flags) {
  return made(SANRUN_REAL(hipMallocMipmappedArray)(out, format, extent, levels, flags), Object::array, out);
}
int hipStreamCreate(void** out) { return made(SANRUN_REAL(hipStreamCreate)(out), Object::stream, out); }
int hipStreamCreateWithFlags(void** out, unsigned flags) {
  return made(SANRUN_REAL(hipStreamCreateWithFlags)(out, flags), Object::stream, out);
}
int hipStreamCreateWithPriority(void** out, unsigned flags, int priority) {
  return made(SANRUN_REAL(hipStreamCreateWithPriority)(out, flags, priority), Object::stream, out);
}
int hipEventCreate(void** out) { return made(SANRUN_REAL(hipEventCreate)(out), Object::event, out); }
int hipEventCreateWithFlags(void** out, unsigned flags) {
  return made(SANRUN_REAL(hipEventCreateWithFlags)(out, flags), Object::event, out);
}
int hipExtStreamCreateWithCUMask(void** out, unsigned mask_size, const void* mask) {
  return made(SANRUN_REAL(hipExtStreamCreateWithCUMask)(out, mask_size, mask), Object::stream, out);
}
int hipArrayCreate(void** out, const void* format) {
  return made(SANRUN_REAL(hipArrayCreate)(out, format), Object::array, out);
}
int hipArray3DCreate(void** out, const void* format) {
  return made(SANRUN_REAL(hipArray3DCreate)(out, format), Object::array, out);
}
int hipMipmappedArrayCreate(void** out, void* format, unsigned levels) {
  return made(SANRUN_REAL(hipMipmappedArrayCreate)(out, format, levels), Object::array, out);
}

int hipFree(void* handle) { return SANRUN_REAL(hipFree)(released(handle)); }
int hipHostFree(void* handle) { return SANRUN_REAL(hipHostFree)(released(handle)); }
int hipFreeHost(void* handle) { return SANRUN_REAL(hipFreeHost)(released(handle)); }
int hipMemRelease(void* handle) { return SANRUN_REAL(hipMemRelease)(released(handle)); }
int hipFreeArray(void* handle) { return SANRUN_REAL(hipFreeArray)(released(handle)); }
int hipArrayDestroy(void* handle) { return SANRUN_REAL(hipArrayDestroy)(released(handle)); }
int hipFreeMipmappedArray(void* handle) { return SANRUN_REAL(hipFreeMipmappedArray)(released(handle)); }
int hipMipmappedArrayDestroy(void* handle) { return SANRUN_REAL(hipMipmappedArrayDestroy)(released(handle)); }
int hipStreamDestroy(void* handle) { return SANRUN_REAL(hipStreamDestroy)(released(handle)); }
int hipEventDestroy(void* handle) { return SANRUN_REAL(hipEventDestroy)(released(handle)); }
int hipFreeAsync(void* handle, void* stream) { return SANRUN_REAL(hipFreeAsync)(released(handle), stream); }

int hipSetDevice(int device) { return chose_device(SANRUN_REAL(hipSetDevice)(device), device); }
int hipDeviceReset() { return was_reset(SANRUN_REAL(hipDeviceReset)()); }

// A kernel can run in a process that has allocated nothing.
int hipLaunchKernel(const void* kernel, Dimensions grid, Dimensions block, void** arguments, size_t shared,
                    void* stream) {
  return used(SANRUN_REAL(hipLaunchKernel)(kernel, grid, block, arguments, shared, stream));
}
int hipModuleLaunchKernel(void* kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                          unsigned block_y, unsigned block_z, unsigned shared, void* stream, void** arguments,
                          void** extra) {
  return used(SANRUN_REAL(hipModuleLaunchKernel)(kernel, grid_x, grid_y, grid_z, block_x, block_y, block_z,
                                                 shared, stream, arguments, extra));
}
}
#pragma GCC visibility pop
