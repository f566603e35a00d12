// Every framework's failure is worded "FILE:LINE: ...".
#pragma once

#include <string_view>

#include "model/source.hpp"
#include "text/strings.hpp"

namespace sanrun {

// Of the first line. Empty if that names no place.
inline SourcePlace assertion_place(std::string_view message) {
  std::string_view rest = take_line(message);
  const std::string_view file = take_until(rest, ':');
  const int line = parse_integer<int>(take_until(rest, ':')).value_or(0);
  return line > 0 ? SourcePlace{std::string(file), line} : SourcePlace();
}

}  // namespace sanrun
