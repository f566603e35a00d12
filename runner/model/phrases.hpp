// Words that one module writes into an attempt's message, and another finds there.
#pragma once

#include <string_view>

namespace sanrun {

inline constexpr std::string_view after_failed_assertions = "\nbefore that, it had failed:\n";

}  // namespace sanrun
