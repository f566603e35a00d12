// Preloaded into a test binary, this leaks one block, which a working leak check must report.
#include <pthread.h>
#include <unistd.h>

#include <cstdlib>

#include "checkers/protocol.hpp"

namespace {

void* sanrun_canary_leak(void* /*unused*/) {
  void* volatile block = std::malloc(sanrun::canary_bytes);
  if (block != nullptr) block = nullptr;
  return nullptr;
}

// On a thread that ends, because a stale pointer on a live stack would hide the leak.
[[gnu::constructor]] void release_canary() {
  // Not in the program's children.
  if (std::getenv(sanrun::canary_variable) == nullptr) return;
  unsetenv(sanrun::canary_variable);
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, sanrun_canary_leak, nullptr) == 0) pthread_join(thread, nullptr);
}

}  // namespace
