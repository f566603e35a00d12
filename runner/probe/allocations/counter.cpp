// Preloaded by `rerun --gdb`. It numbers the allocations of one size, and either lists their addresses or
// stops the debugger at one of them.
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdlib>

#include "probe/protocol.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the runtime's name
extern "C" __attribute__((weak, visibility("default"))) int __sanitizer_install_malloc_and_free_hooks(
    void (*)(const volatile void*, std::size_t), void (*)(const volatile void*));

namespace {

struct Counter {
  pid_t process = 0;
  std::size_t bytes = 0;
  std::uint64_t stop_at = 0;
  const char* list = nullptr;
  std::atomic<std::uint64_t> count = 0;
};

Counter& counter() {
  static constinit Counter the_counter;
  return the_counter;
}

void on_allocation(const volatile void* block, std::size_t bytes) {
  Counter& state = counter();
  if (bytes != state.bytes || getpid() != state.process) return;
  const std::uint64_t number = ++state.count;
  if (number == state.stop_at) static_cast<void>(std::raise(SIGTRAP));
  if (state.stop_at != 0) return;
  // The runtime's own versions of these calls may allocate.
  const long file = syscall(SYS_openat, AT_FDCWD, state.list, O_WRONLY);
  syscall(SYS_pwrite64, file, &block, sizeof block, (number - 1) * sizeof block);
  syscall(SYS_close, file);
}

__attribute__((constructor)) void start_counting() {
  const char* const variable = sanrun::probe::allocations_variable.data();
  const char* const request = std::getenv(variable);
  if (request == nullptr || __sanitizer_install_malloc_and_free_hooks == nullptr) return;
  Counter& state = counter();
  char* rest = nullptr;
  state.process = getpid();
  state.bytes = std::strtoull(request, &rest, 10);
  state.stop_at = std::strtoull(rest + 1, &rest, 10);
  state.list = rest + 1;
  unsetenv(variable);
  __sanitizer_install_malloc_and_free_hooks(on_allocation, [](const volatile void*) {});
}

}  // namespace
