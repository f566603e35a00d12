// Stands in front of the HIP calls that make or release something on a device. Each is passed on unchanged.
#include "probe/gpu/calls.hpp"

using sanrun::probe::Dimensions;
using sanrun::probe::used;

#pragma GCC visibility push(default)
extern "C" {
#define SANRUN_CALL(name) hip##name
#include "probe/gpu/common_wrappers.inc"

int hipExtMallocWithFlags(void** out, size_t size, unsigned flags) {
  return made(SANRUN_REAL(hipExtMallocWithFlags)(out, size, flags), Object::memory, out, size);
}
int hipHostMalloc(void** out, size_t size, unsigned flags) {
  return made(SANRUN_REAL(hipHostMalloc)(out, size, flags), Object::pinned, out, size);
}
int hipExtHostAlloc(void** out, size_t size, unsigned flags) {
  return made(SANRUN_REAL(hipExtHostAlloc)(out, size, flags), Object::pinned, out, size);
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

int hipHostFree(void* handle) { return SANRUN_REAL(hipHostFree)(released(handle)); }
int hipMemRelease(void* handle) { return SANRUN_REAL(hipMemRelease)(released(handle)); }
int hipArrayDestroy(void* handle) { return SANRUN_REAL(hipArrayDestroy)(released(handle)); }
int hipMipmappedArrayDestroy(void* handle) { return SANRUN_REAL(hipMipmappedArrayDestroy)(released(handle)); }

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
