// A framework prints its numbers in the program's global locale, which may group digits with any bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "text/strings.hpp"

namespace sanrun {

// Empty unless the text is digits, with only such marks between them.
std::string without_grouping(std::string_view text);

// "1234", "1,234" or "1.234".
template <typename Integer = int>
std::optional<Integer> localised_count(std::string_view text) {
  return parse_integer<Integer>(without_grouping(text));
}
// "1.5", "1,5" or "1,5e-05". 0 for what is no number.
double localised_fraction(std::string_view text);

}  // namespace sanrun
