// Names the UBSan check behind a message, as -fsanitize= and suppression files spell it. The message is
// the only part of a report that GCC and LLVM both print under all options.
#pragma once

#include <string_view>

namespace sanrun {

inline constexpr std::string_view unknown_ubsan_check = "undefined-behavior";

// Also takes the minimal runtime's one-word messages, such as "add-overflow".
std::string_view ubsan_check_for(std::string_view message);

}  // namespace sanrun
