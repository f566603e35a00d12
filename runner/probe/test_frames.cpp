#include "probe/test_frames.hpp"

#include <dlfcn.h>
#include <unwind.h>

#include <array>
#include <cstddef>

namespace sanrun::probe {
namespace {

struct CallStack {
  struct Call {
    std::uintptr_t code;
    std::uintptr_t stack;
  };
  std::array<Call, 256> calls;
  std::size_t depth;
};

decltype(&_Unwind_Backtrace) walk = nullptr;
decltype(&_Unwind_GetIP) code_of = nullptr;
decltype(&_Unwind_GetCFA) stack_of = nullptr;
CallStack at_start;
CallStack at_end;

void record(CallStack& calls) {
  calls.depth = 0;
  if (walk == nullptr) return;
  const auto add = [](_Unwind_Context* context, void* result) {
    auto& stack = *static_cast<CallStack*>(result);
    stack.calls[stack.depth++] = {code_of(context), stack_of(context)};
    return stack.depth < stack.calls.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  walk(add, &calls);
  if (calls.depth == calls.calls.size()) calls.depth = 0;
}

}  // namespace

void load_unwinder() {
  void* library = dlopen("libgcc_s.so.1", RTLD_LAZY);
  if (library == nullptr) return;
  walk = reinterpret_cast<decltype(walk)>(dlsym(library, "_Unwind_Backtrace"));
  code_of = reinterpret_cast<decltype(code_of)>(dlsym(library, "_Unwind_GetIP"));
  stack_of = reinterpret_cast<decltype(stack_of)>(dlsym(library, "_Unwind_GetCFA"));
}

void note_stack_at_test_start() { record(at_start); }

std::uintptr_t frame_around_test() {
  record(at_end);
  for (std::size_t level = 1; level <= at_start.depth && level <= at_end.depth; ++level) {
    const CallStack::Call& start = at_start.calls[at_start.depth - level];
    const CallStack::Call& end = at_end.calls[at_end.depth - level];
    // Where the stacks differ from the very top, the unwinder has lost its way.
    if (start.code != end.code) return level > 1 ? end.stack : 0;
  }
  return 0;
}

}  // namespace sanrun::probe
