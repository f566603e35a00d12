// Preloaded into a test binary, this leaks one block, which a working leak check must report.
#include <pthread.h>

#include <cstdlib>

#include "checkers/protocol.hpp"

// Exported, so that it keeps its name in a stripped library.
extern "C" void* sanrun_canary_leak(void* /*unused*/) {
  void* volatile block = std::malloc(sanrun::canary::bytes);
  if (block != nullptr) block = nullptr;
  return nullptr;
}

namespace {

[[gnu::constructor]] void release_canary() {
  const char* const childrens_preload = std::getenv(sanrun::canary::variable);
  if (childrens_preload == nullptr) return;
  setenv("LD_PRELOAD", childrens_preload, 1);
  unsetenv(sanrun::canary::variable);
  // On a thread that ends, because a stale pointer on a live stack would hide the leak.
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, sanrun_canary_leak, nullptr) == 0) pthread_join(thread, nullptr);
}

}  // namespace
