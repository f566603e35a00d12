// Stands in front of the CUDA calls that make or release something on a device, or capture a stream.
// Each is passed on unchanged.
#include "probe/gpu/calls.hpp"
#include "probe/gpu/wait.hpp"

#pragma GCC visibility push(default)
extern "C" {
#define SANRUN_CALL(name) cuda##name
#include "probe/gpu/common_wrappers.inc"

SANRUN_WRAPPER(cudaMallocAsync_ptsz)(void** out, size_t size, void* stream) {
  return made(SANRUN_REAL(cudaMallocAsync_ptsz)(out, size, stream), Object::memory, out, size);
}
SANRUN_WRAPPER(cudaMallocFromPoolAsync_ptsz)(void** out, size_t size, void* pool, void* stream) {
  return made(SANRUN_REAL(cudaMallocFromPoolAsync_ptsz)(out, size, pool, stream), Object::memory, out, size);
}

SANRUN_WRAPPER(cudaFreeAsync_ptsz)(void* handle, void* stream) {
  return SANRUN_REAL(cudaFreeAsync_ptsz)(released(handle), stream);
}

SANRUN_WRAPPER(cudaStreamBeginCapture_ptsz)(void* stream, int mode) {
  capture_begins();
  return began_capture(SANRUN_REAL(cudaStreamBeginCapture_ptsz)(stream, mode), stream);
}
SANRUN_WRAPPER(cudaStreamBeginCaptureToGraph_ptsz)(void* stream, void* graph, const void* nodes,
                                                   const void* edges, size_t count, int mode) {
  capture_begins();
  return began_capture(
      SANRUN_REAL(cudaStreamBeginCaptureToGraph_ptsz)(stream, graph, nodes, edges, count, mode), stream);
}
SANRUN_WRAPPER(cudaStreamEndCapture_ptsz)(void* stream, void** graph) {
  return ended_capture(SANRUN_REAL(cudaStreamEndCapture_ptsz)(stream, graph), stream);
}

SANRUN_WRAPPER(cuStreamBeginCapture_v2)(void* stream, int mode) {
  capture_begins();
  return began_capture(SANRUN_REAL(cuStreamBeginCapture_v2)(stream, mode), stream);
}
SANRUN_WRAPPER(cuStreamBeginCapture_v2_ptsz)(void* stream, int mode) {
  capture_begins();
  return began_capture(SANRUN_REAL(cuStreamBeginCapture_v2_ptsz)(stream, mode), stream);
}
SANRUN_WRAPPER(cuStreamBeginCaptureToGraph)(void* stream, void* graph, const void* nodes, const void* edges,
                                            size_t count, int mode) {
  capture_begins();
  return began_capture(SANRUN_REAL(cuStreamBeginCaptureToGraph)(stream, graph, nodes, edges, count, mode),
                       stream);
}
SANRUN_WRAPPER(cuStreamBeginCaptureToGraph_ptsz)(void* stream, void* graph, const void* nodes,
                                                 const void* edges, size_t count, int mode) {
  capture_begins();
  return began_capture(
      SANRUN_REAL(cuStreamBeginCaptureToGraph_ptsz)(stream, graph, nodes, edges, count, mode), stream);
}
SANRUN_WRAPPER(cuStreamEndCapture)(void* stream, void** graph) {
  return ended_capture(SANRUN_REAL(cuStreamEndCapture)(stream, graph), stream);
}
SANRUN_WRAPPER(cuStreamEndCapture_ptsz)(void* stream, void** graph) {
  return ended_capture(SANRUN_REAL(cuStreamEndCapture_ptsz)(stream, graph), stream);
}

// The driver can release what the runtime made.
SANRUN_WRAPPER(cuMemFree_v2)(void* handle) { return SANRUN_REAL(cuMemFree_v2)(released(handle)); }
SANRUN_WRAPPER(cuMemFreeHost)(void* handle) { return SANRUN_REAL(cuMemFreeHost)(released(handle)); }
SANRUN_WRAPPER(cuStreamDestroy_v2)(void* handle) {
  forget_capture(handle);
  return SANRUN_REAL(cuStreamDestroy_v2)(released(handle));
}
SANRUN_WRAPPER(cuEventDestroy_v2)(void* handle) { return SANRUN_REAL(cuEventDestroy_v2)(released(handle)); }
SANRUN_WRAPPER(cuMemFreeAsync)(void* handle, void* stream) {
  return SANRUN_REAL(cuMemFreeAsync)(released(handle), stream);
}
}
#pragma GCC visibility pop
