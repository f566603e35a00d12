// The calls that HIP and CUDA share but for a prefix. SANRUN_CALL(Malloc) must be hipMalloc or cudaMalloc.
#define SANRUN_REAL_EXPANDED(name) SANRUN_REAL(name)
#define SANRUN_REAL_CALL(name) SANRUN_REAL_EXPANDED(SANRUN_CALL(name))
#define SANRUN_WRAPPER_EXPANDED(name) SANRUN_WRAPPER(name)
#define SANRUN_CALL_WRAPPER(name) SANRUN_WRAPPER_EXPANDED(SANRUN_CALL(name))

using sanrun::probe::began_capture;
using sanrun::probe::capture_begins;
using sanrun::probe::chose_device;
using sanrun::probe::ended_capture;
using sanrun::probe::Extent;
using sanrun::probe::forget_capture;
using sanrun::probe::made;
using sanrun::probe::PitchedPointer;
using sanrun::probe::released;
using sanrun::probe::was_reset;
using Object = sanrun::probe::DeviceObject;

SANRUN_CALL_WRAPPER(Malloc)(void** out, size_t size) {
  return made(SANRUN_REAL_CALL(Malloc)(out, size), Object::memory, out, size);
}
SANRUN_CALL_WRAPPER(MallocManaged)(void** out, size_t size, unsigned flags) {
  return made(SANRUN_REAL_CALL(MallocManaged)(out, size, flags), Object::managed, out, size);
}
SANRUN_CALL_WRAPPER(MallocHost)(void** out, size_t size) {
  return made(SANRUN_REAL_CALL(MallocHost)(out, size), Object::pinned, out, size);
}
SANRUN_CALL_WRAPPER(HostAlloc)(void** out, size_t size, unsigned flags) {
  return made(SANRUN_REAL_CALL(HostAlloc)(out, size, flags), Object::pinned, out, size);
}
SANRUN_CALL_WRAPPER(MallocAsync)(void** out, size_t size, void* stream) {
  return made(SANRUN_REAL_CALL(MallocAsync)(out, size, stream), Object::memory, out, size);
}
SANRUN_CALL_WRAPPER(MallocFromPoolAsync)(void** out, size_t size, void* pool, void* stream) {
  return made(SANRUN_REAL_CALL(MallocFromPoolAsync)(out, size, pool, stream), Object::memory, out, size);
}
SANRUN_CALL_WRAPPER(MallocPitch)(void** out, size_t* pitch, size_t width, size_t height) {
  const int result = SANRUN_REAL_CALL(MallocPitch)(out, pitch, width, height);
  return made(result, Object::memory, out, result == 0 ? *pitch * height : 0);
}
SANRUN_CALL_WRAPPER(Malloc3D)(PitchedPointer* out, Extent extent) {
  const int result = SANRUN_REAL_CALL(Malloc3D)(out, extent);
  return made(result, Object::memory, &out->pointer,
              result == 0 ? out->pitch * extent.height * extent.depth : 0);
}
SANRUN_CALL_WRAPPER(MallocArray)(void** out, const void* format, size_t width, size_t height,
                                 unsigned flags) {
  return made(SANRUN_REAL_CALL(MallocArray)(out, format, width, height, flags), Object::array, out);
}
SANRUN_CALL_WRAPPER(Malloc3DArray)(void** out, const void* format, Extent extent, unsigned flags) {
  return made(SANRUN_REAL_CALL(Malloc3DArray)(out, format, extent, flags), Object::array, out);
}
SANRUN_CALL_WRAPPER(MallocMipmappedArray)(void** out, const void* format, Extent extent, unsigned levels,
                                          unsigned flags) {
  return made(SANRUN_REAL_CALL(MallocMipmappedArray)(out, format, extent, levels, flags), Object::array, out);
}
SANRUN_CALL_WRAPPER(StreamCreate)(void** out) {
  return made(SANRUN_REAL_CALL(StreamCreate)(out), Object::stream, out);
}
SANRUN_CALL_WRAPPER(StreamCreateWithFlags)(void** out, unsigned flags) {
  return made(SANRUN_REAL_CALL(StreamCreateWithFlags)(out, flags), Object::stream, out);
}
SANRUN_CALL_WRAPPER(StreamCreateWithPriority)(void** out, unsigned flags, int priority) {
  return made(SANRUN_REAL_CALL(StreamCreateWithPriority)(out, flags, priority), Object::stream, out);
}
SANRUN_CALL_WRAPPER(EventCreate)(void** out) {
  return made(SANRUN_REAL_CALL(EventCreate)(out), Object::event, out);
}
SANRUN_CALL_WRAPPER(EventCreateWithFlags)(void** out, unsigned flags) {
  return made(SANRUN_REAL_CALL(EventCreateWithFlags)(out, flags), Object::event, out);
}

SANRUN_CALL_WRAPPER(Free)(void* handle) { return SANRUN_REAL_CALL(Free)(released(handle)); }
SANRUN_CALL_WRAPPER(FreeHost)(void* handle) { return SANRUN_REAL_CALL(FreeHost)(released(handle)); }
SANRUN_CALL_WRAPPER(FreeArray)(void* handle) { return SANRUN_REAL_CALL(FreeArray)(released(handle)); }
SANRUN_CALL_WRAPPER(FreeMipmappedArray)(void* handle) {
  return SANRUN_REAL_CALL(FreeMipmappedArray)(released(handle));
}
SANRUN_CALL_WRAPPER(StreamDestroy)(void* handle) {
  forget_capture(handle);
  return SANRUN_REAL_CALL(StreamDestroy)(released(handle));
}
SANRUN_CALL_WRAPPER(EventDestroy)(void* handle) { return SANRUN_REAL_CALL(EventDestroy)(released(handle)); }
SANRUN_CALL_WRAPPER(FreeAsync)(void* handle, void* stream) {
  return SANRUN_REAL_CALL(FreeAsync)(released(handle), stream);
}

SANRUN_CALL_WRAPPER(StreamBeginCapture)(void* stream, int mode) {
  capture_begins();
  return began_capture(SANRUN_REAL_CALL(StreamBeginCapture)(stream, mode), stream);
}
SANRUN_CALL_WRAPPER(StreamBeginCaptureToGraph)(void* stream, void* graph, const void* nodes,
                                               const void* edges, size_t count, int mode) {
  capture_begins();
  return began_capture(SANRUN_REAL_CALL(StreamBeginCaptureToGraph)(stream, graph, nodes, edges, count, mode),
                       stream);
}
SANRUN_CALL_WRAPPER(StreamEndCapture)(void* stream, void** graph) {
  return ended_capture(SANRUN_REAL_CALL(StreamEndCapture)(stream, graph), stream);
}

SANRUN_CALL_WRAPPER(SetDevice)(int device) {
  return chose_device(SANRUN_REAL_CALL(SetDevice)(device), device);
}
SANRUN_CALL_WRAPPER(DeviceReset)() { return was_reset(SANRUN_REAL_CALL(DeviceReset)()); }
