// sanrun-gpu-check hip|cuda [LIBRARY]: allocates on the first visible GPU, copies there and back, and
// compares.
#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <initializer_list>

#include "checkers/protocol.hpp"

namespace {

namespace health_exit = sanrun::health_exit;

std::array<std::uint32_t, 16384> sent;
std::array<std::uint32_t, 16384> received;
void* runtime = nullptr;

// No exit handler runs: a preloaded leak checker's view of the runtime says nothing about the device.
[[noreturn]] void finish(int code) {
  std::fflush(stdout);
  _exit(code);
}

[[noreturn]] void give_up(const char* reason) {
  std::printf("the GPU runtime cannot be loaded: %s\n", reason);
  finish(health_exit::no_runtime);
}

void load(const char* given, std::initializer_list<const char*> names) {
  std::array<char, 1024> reason{};
  for (const char* name : names) {
    if (given != nullptr) name = given;
    runtime = dlopen(name, RTLD_LAZY);
    if (runtime != nullptr) return;
    // A library that is there but broken says more than those that are not there.
    const char* const error = dlerror();
    if (reason[0] == '\0' || std::strncmp(error, name, std::strlen(name)) != 0) {
      std::snprintf(reason.data(), reason.size(), "%s", error);
    }
  }
  give_up(reason.data());
}

template <typename Result = int, typename... Arguments>
Result call(const char* name, Arguments... arguments) {
  void* const function = dlsym(runtime, name);
  if (function == nullptr) give_up(dlerror());
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

[[noreturn]] void fail(const char* name, int status, const char* text) {
  std::printf("%s failed: %s (%d)\n", name, text != nullptr ? text : "unknown error", status);
  constexpr int out_of_memory_in_hip_and_cuda = 2;
  finish(status == out_of_memory_in_hip_and_cuda ? health_exit::out_of_memory : health_exit::sick);
}

template <typename... Arguments>
void hip(const char* name, Arguments... arguments) {
  if (const int status = call(name, arguments...))
    fail(name, status, call<const char*>("hipGetErrorString", status));
}

template <typename... Arguments>
void cuda(const char* name, Arguments... arguments) {
  constexpr int stub_library = 34;
  const int status = call(name, arguments...);
  if (status == 0) return;
  if (status == stub_library) give_up("libcuda.so.1 is the toolkit's stub, not the driver");
  const char* text = nullptr;
  call("cuGetErrorString", status, &text);
  fail(name, status, text);
}

void copy_with_hip(const char* library) {
  constexpr int to_device = 1;
  constexpr int to_host = 2;
  load(library, {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"});
  int count = 0;
  void* memory = nullptr;
  hip("hipGetDeviceCount", &count);
  hip("hipSetDevice", 0);
  hip("hipMalloc", &memory, sizeof sent);
  hip("hipMemcpy", memory, sent.data(), sizeof sent, to_device);
  hip("hipMemcpy", received.data(), memory, sizeof sent, to_host);
  hip("hipDeviceSynchronize");
  hip("hipFree", memory);
}

void copy_with_cuda(const char* library) {
  load(library, {"libcuda.so.1"});
  int device = 0;
  void* context = nullptr;
  std::uint64_t memory = 0;
  cuda("cuInit", 0U);
  cuda("cuDeviceGet", &device, 0);
  cuda("cuDevicePrimaryCtxRetain", &context, device);
  cuda("cuCtxSetCurrent", context);
  cuda("cuMemAlloc_v2", &memory, sizeof sent);
  cuda("cuMemcpyHtoD_v2", memory, sent.data(), sizeof sent);
  cuda("cuMemcpyDtoH_v2", received.data(), memory, sizeof sent);
  cuda("cuCtxSynchronize");
  cuda("cuMemFree_v2", memory);
}

}  // namespace

int main(int count, char** words) {
  const bool is_hip = count > 1 && std::strcmp(words[1], "hip") == 0;
  const bool is_cuda = count > 1 && std::strcmp(words[1], "cuda") == 0;
  if (!is_hip && !is_cuda) give_up("name hip or cuda");

  // A pattern of this process's own, so that what an earlier check left on the device cannot pass.
  auto word = static_cast<std::uint32_t>(getpid());
  for (std::uint32_t& each : sent) each = word += 0x9e3779b9U;
  (is_hip ? copy_with_hip : copy_with_cuda)(words[2]);
  if (sent == received) finish(health_exit::healthy);
  std::puts("what was copied to the device came back changed");
  finish(health_exit::sick);
}
