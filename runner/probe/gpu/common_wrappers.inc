// The calls that HIP and CUDA share but for a prefix. SANRUN_CALL(Malloc) must be hipMalloc or cudaMalloc.
#define SANRUN_REAL_EXPANDED(name) SANRUN_REAL(name)
#define SANRUN_REAL_CALL(name) SANRUN_REAL_EXPANDED(SANRUN_CALL(name))

using sanrun::probe::chose_device;
using sanrun::probe::Extent;
using sanrun::probe::made;
using sanrun::probe::PitchedPointer;
using sanrun::probe::released;
using sanrun::probe::was_reset;
using Object = sanrun::probe::DeviceObject;

int SANRUN_CALL(Malloc)(void** out, size_t size) {
  return made(SANRUN_REAL_CALL(Malloc)(out, size), Object::memory, out, size);
}
int SANRUN_CALL(MallocManaged)(void** out, size_t size, unsigned flags) {
  return made(SANRUN_REAL_CALL(MallocManaged)(out, size, flags), Object::managed, out, size);
}
int SANRUN_CALL(MallocHost)(void** out, size_t size) {
  return made(SANRUN_REAL_CALL(MallocHost)(out, size), Object::pinned, out, size);
}
int SANRUN_CALL(HostAlloc)(void** out, size_t size, unsigned flags) {
  return made(SANRUN_REAL_CALL(HostAlloc)(out, size, flags), Object::pinned, out, size);
}
int SANRUN_CALL(MallocAsync)(void** out, size_t size, void* stream) {
  return made(SANRUN_REAL_CALL(MallocAsync)(out, size, stream), Object::memory, out, size);
}
int SANRUN_CALL(MallocFromPoolAsync)(void** out, size_t size, void* pool, void* stream) {
  return made(SANRUN_REAL_CALL(MallocFromPoolAsync)(out, size, pool, stream), Object::memory, out, size);
}
int SANRUN_CALL(MallocPitch)(void** out, size_t* pitch, size_t width, size_t height) {
  const int result = SANRUN_REAL_CALL(MallocPitch)(out, pitch, width, height);
  return made(result, Object::memory, out, result == 0 ? *pitch * height : 0);
}
int SANRUN_CALL(Malloc3D)(PitchedPointer* out, Extent extent) {
  const int result = SANRUN_REAL_CALL(Malloc3D)(out, extent);
  return made(result, Object::memory, &out->pointer,
              result == 0 ? out->pitch * extent.height * extent.depth : 0);
}
int SANRUN_CALL(MallocArray)(void** out, const void* format, size_t width, size_t height, unsigned flags) {
  return made(SANRUN_REAL_CALL(MallocArray)(out, format, width, height, flags), Object::array, out);
}
int SANRUN_CALL(Malloc3DArray)(void** out, const void* format, Extent extent, unsigned flags) {
  return made(SANRUN_REAL_CALL(Malloc3DArray)(out, format, extent, flags), Object::array, out);
}
int SANRUN_CALL(MallocMipmappedArray)(void** out, const void* format, Extent extent, unsigned levels,
                                      unsigned flags) {
  return made(SANRUN_REAL_CALL(MallocMipmappedArray)(out, format, extent, levels, flags), Object::array, out);
}
int SANRUN_CALL(StreamCreate)(void** out) {
  return made(SANRUN_REAL_CALL(StreamCreate)(out), Object::stream, out);
}
int SANRUN_CALL(StreamCreateWithFlags)(void** out, unsigned flags) {
  return made(SANRUN_REAL_CALL(StreamCreateWithFlags)(out, flags), Object::stream, out);
}
int SANRUN_CALL(StreamCreateWithPriority)(void** out, unsigned flags, int priority) {
  return made(SANRUN_REAL_CALL(StreamCreateWithPriority)(out, flags, priority), Object::stream, out);
}
int SANRUN_CALL(EventCreate)(void** out) {
  return made(SANRUN_REAL_CALL(EventCreate)(out), Object::event, out);
}
int SANRUN_CALL(EventCreateWithFlags)(void** out, unsigned flags) {
  return made(SANRUN_REAL_CALL(EventCreateWithFlags)(out, flags), Object::event, out);
}

int SANRUN_CALL(Free)(void* handle) { return SANRUN_REAL_CALL(Free)(released(handle)); }
int SANRUN_CALL(FreeHost)(void* handle) { return SANRUN_REAL_CALL(FreeHost)(released(handle)); }
int SANRUN_CALL(FreeArray)(void* handle) { return SANRUN_REAL_CALL(FreeArray)(released(handle)); }
int SANRUN_CALL(FreeMipmappedArray)(void* handle) {
  return SANRUN_REAL_CALL(FreeMipmappedArray)(released(handle));
}
int SANRUN_CALL(StreamDestroy)(void* handle) { return SANRUN_REAL_CALL(StreamDestroy)(released(handle)); }
int SANRUN_CALL(EventDestroy)(void* handle) { return SANRUN_REAL_CALL(EventDestroy)(released(handle)); }
int SANRUN_CALL(FreeAsync)(void* handle, void* stream) {
  return SANRUN_REAL_CALL(FreeAsync)(released(handle), stream);
}

int SANRUN_CALL(SetDevice)(int device) { return chose_device(SANRUN_REAL_CALL(SetDevice)(device), device); }
int SANRUN_CALL(DeviceReset)() { return was_reset(SANRUN_REAL_CALL(DeviceReset)()); }
