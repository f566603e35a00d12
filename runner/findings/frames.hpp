// A stack's frames: reading one, taking its function's name apart, and telling whose code it is.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/finding.hpp"

namespace sanrun {

// GCC and Clang spell return types, template arguments, parameters, lambdas, ABI tags and clones differently,
// so none of those is kept.
struct FunctionName {
  std::string qualified;  // "ns::Pool::grow"
  std::string owner;      // "Pool"
  std::string name;       // "grow"
  // Visibly private to its source file. GCC prints such a function with no scope at all.
  bool is_local = false;
  bool is_lambda = false;
};

FunctionName split_function_name(std::string_view demangled);

// The module of code that was unloaded. Such a frame's offset is the one within its page, which address
// randomisation leaves alone.
inline constexpr std::string_view unknown_module = "<unknown module>";

struct FrameLine {
  bool starts_stack = false;
  Frame frame;
  std::string_view text;  // without any program output before it
};

// In the forms of ASan, of TSan and of AMD's device reports.
std::optional<FrameLine> parse_frame(std::string_view line);

// Reads "FILE:LINE:COLUMN", "(MODULE+0xOFFSET)" or, after a function, any part of those.
Frame parse_place(std::string_view text);

enum class FrameOrigin : std::uint8_t {
  user,
  sanitizer,  // a runtime, or sanrun's probe
  system,     // libc, the loader, the C++ library
  framework,
  gpu_runtime,
};

// Names are matched whole, so a user's free_list or mainLoop stays the user's.
FrameOrigin origin_of(const Frame& frame, const FunctionName& function);

// The function that holds one test's statements.
bool is_test_body(const FunctionName& function);

}  // namespace sanrun
