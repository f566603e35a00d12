#include "frameworks/numbers.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>

namespace sanrun {

std::string without_grouping(std::string_view text) {
  const auto is_mark = [](unsigned char byte) { return std::isdigit(byte) == 0; };
  const auto is_letter = [](unsigned char byte) { return std::isalpha(byte) != 0; };
  if (text.empty() || is_mark(text.front()) || is_mark(text.back()) || std::ranges::any_of(text, is_letter))
    return {};
  std::string digits(text);
  std::erase_if(digits, is_mark);
  return digits;
}

double localised_fraction(std::string_view text) {
  const std::size_t point = text.find_last_of(".,");
  const std::string plain =
      point == std::string_view::npos
          ? std::string(text)
          : without_grouping(text.substr(0, point)).append(".").append(text.substr(point + 1));
  return std::strtod(plain.c_str(), nullptr);
}

}  // namespace sanrun
