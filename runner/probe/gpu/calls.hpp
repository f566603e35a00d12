// What the HIP and CUDA wrappers share. Handles are opaque pointers, and 0 is success, in both runtimes.
#pragma once

#include <atomic>
#include <cstddef>
#include <string_view>

#include "probe/protocol.hpp"

namespace sanrun::probe {

struct Extent {
  std::size_t width;
  std::size_t height;
  std::size_t depth;
};

struct PitchedPointer {
  void* pointer;
  std::size_t pitch;
  std::size_t width;
  std::size_t height;
};

// A function of a GPU's runtime or driver, also of one that only a plugin can see.
class RuntimeCall {
 public:
  static constexpr int not_supported = 801;

  constexpr explicit RuntimeCall(const char* name) : name_(name) {}

  void* address();

  template <typename... Arguments>
  int operator()(Arguments... arguments) {
    void* const function = address();
    return function == nullptr ? not_supported
                               : reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
  }

 private:
  const char* name_;
  std::atomic<void*> found_{nullptr};
};

// `library` is the start of a file's name.
bool is_loaded(std::string_view library);
// True while a GPU's runtime or driver is among this thread's callers, as when it prints a line.
bool is_called_by_runtime();

// The runtime's own function of that name.
#define SANRUN_REAL(name)                                    \
  ([]() -> sanrun::probe::RuntimeCall& {                     \
    static constinit sanrun::probe::RuntimeCall call{#name}; \
    return call;                                             \
  }())

// Begins a wrapper's definition. With SANRUN_VERSIONS, it is exported under each of those symbol versions and
// with no default: code that was linked against the runtime binds to it, but dlsym and weak references do
// not.
#ifdef SANRUN_VERSIONS
#define SANRUN_WRAPPER(name)                                                             \
  asm(".irp version," SANRUN_VERSIONS "\n.symver " #name "," #name "@\\version\n.endr"); \
  int name
#else
#define SANRUN_WRAPPER(name) int name
#endif

// These take a call's result and return it.
int made(int result, DeviceObject kind, void* const* handle, std::size_t bytes = 0);
int chose_device(int result, int device);
int was_reset(int result);
// Call before the runtime does, which may hand the address to another thread at once. A release that
// fails counts too: the test did its part.
void* released(void* handle);

bool has_made_object();

}  // namespace sanrun::probe
