// What the HIP and CUDA wrappers share. Handles are opaque pointers, and 0 is success, in both runtimes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "probe/next.hpp"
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

struct Dimensions {
  unsigned x;
  unsigned y;
  unsigned z;
};

class RuntimeCall {
 public:
  constexpr explicit RuntimeCall(const char* name) : next_(name) {}

  template <typename... Arguments>
  int operator()(Arguments... arguments) {
    constexpr int not_supported = 801;
    void* const function = next_();
    return function == nullptr ? not_supported
                               : reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
  }

 private:
  Next<void> next_;
};

// The runtime's own function of that name.
#define SANRUN_REAL(name)                                    \
  ([]() -> sanrun::probe::RuntimeCall& {                     \
    static constinit sanrun::probe::RuntimeCall call{#name}; \
    return call;                                             \
  }())

// These take a call's result and return it.
int made(int result, DeviceObject kind, void* const* handle, std::size_t bytes = 0);
int used(int result);
int chose_device(int result, int device);
int was_reset(int result);
// Call before the runtime does, which may hand the address to another thread at once. A release that
// fails counts too: the test did its part.
void* released(void* handle);

// One bit for each device on which the process has work or memory.
std::uint64_t used_devices();
int current_device();

// Each runtime's own.
struct DeviceError {
  int code = 0;
  const char* text = "";
};
DeviceError synchronize_used_devices();

}  // namespace sanrun::probe
