// Says whose code a frame is. Names are matched whole, so a user's free_list or mainLoop stays the user's.
#pragma once

#include <cstdint>

#include "model/finding.hpp"
#include "sanitizer/function_name.hpp"

namespace sanrun {

enum class FrameOrigin : std::uint8_t {
  user,
  sanitizer,  // a runtime, or sanrun's probe
  system,     // libc, the loader, the C++ library
  framework,
  gpu_runtime,
};

FrameOrigin origin_of(const Frame& frame, const FunctionName& function);

// The function that holds one test's statements.
bool is_test_body(const FunctionName& function);

}  // namespace sanrun
