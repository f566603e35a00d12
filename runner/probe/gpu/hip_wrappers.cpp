// Stands in front of the HIP calls that make or release something on a device, or capture a stream.
// Each is passed on unchanged.
#include "probe/gpu/calls.hpp"
#include "probe/gpu/wait.hpp"

#pragma GCC visibility push(default)
extern "C" {
#define SANRUN_CALL(name) hip##name
#include "probe/gpu/common_wrappers.inc"

SANRUN_WRAPPER(hipExtMallocWithFlags)(void** out, size_t size, unsigned flags) {
  return made(SANRUN_REAL(hipExtMallocWithFlags)(out, size, flags), Object::memory, out, size);
}
SANRUN_WRAPPER(hipHostMalloc)(void** out, size_t size, unsigned flags) {
  return made(SANRUN_REAL(hipHostMalloc)(out, size, flags), Object::pinned, out, size);
}
SANRUN_WRAPPER(hipExtHostAlloc)(void** out, size_t size, unsigned flags) {
  return made(SANRUN_REAL(hipExtHostAlloc)(out, size, flags), Object::pinned, out, size);
}
SANRUN_WRAPPER(hipMemAllocHost)(void** out, size_t size) {
  return made(SANRUN_REAL(hipMemAllocHost)(out, size), Object::pinned, out, size);
}
SANRUN_WRAPPER(hipMemCreate)(void** out, size_t size, const void* properties, unsigned long long flags) {
  return made(SANRUN_REAL(hipMemCreate)(out, size, properties, flags), Object::memory, out, size);
}
SANRUN_WRAPPER(hipMemAllocPitch)(void** out, size_t* pitch, size_t width, size_t height,
                                 unsigned element_size) {
  const int result = SANRUN_REAL(hipMemAllocPitch)(out, pitch, width, height, element_size);
  return made(result, Object::memory, out, result == 0 ? *pitch * height : 0);
}
SANRUN_WRAPPER(hipExtStreamCreateWithCUMask)(void** out, unsigned mask_size, const void* mask) {
  return made(SANRUN_REAL(hipExtStreamCreateWithCUMask)(out, mask_size, mask), Object::stream, out);
}
SANRUN_WRAPPER(hipArrayCreate)(void** out, const void* format) {
  return made(SANRUN_REAL(hipArrayCreate)(out, format), Object::array, out);
}
SANRUN_WRAPPER(hipArray3DCreate)(void** out, const void* format) {
  return made(SANRUN_REAL(hipArray3DCreate)(out, format), Object::array, out);
}
SANRUN_WRAPPER(hipMipmappedArrayCreate)(void** out, void* format, unsigned levels) {
  return made(SANRUN_REAL(hipMipmappedArrayCreate)(out, format, levels), Object::array, out);
}

SANRUN_WRAPPER(hipHostFree)(void* handle) { return SANRUN_REAL(hipHostFree)(released(handle)); }
SANRUN_WRAPPER(hipMemRelease)(void* handle) { return SANRUN_REAL(hipMemRelease)(released(handle)); }
SANRUN_WRAPPER(hipArrayDestroy)(void* handle) { return SANRUN_REAL(hipArrayDestroy)(released(handle)); }
SANRUN_WRAPPER(hipMipmappedArrayDestroy)(void* handle) {
  return SANRUN_REAL(hipMipmappedArrayDestroy)(released(handle));
}

SANRUN_WRAPPER(hipStreamBeginCapture_spt)(void* stream, int mode) {
  capture_begins();
  return began_capture(SANRUN_REAL(hipStreamBeginCapture_spt)(stream, mode), stream);
}
SANRUN_WRAPPER(hipStreamEndCapture_spt)(void* stream, void** graph) {
  return ended_capture(SANRUN_REAL(hipStreamEndCapture_spt)(stream, graph), stream);
}
}
#pragma GCC visibility pop
