// Small operations on text that may hold any bytes.
#pragma once

#include <charconv>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sanrun {

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Removes `prefix` from the front of `text` if it is there.
inline bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Removes and returns the text up to the next `separator`, which is dropped.
std::string_view take_until(std::string_view& text, char separator);
// The same for a line that ends in LF or CRLF.
std::string_view take_line(std::string_view& text);

std::string_view trim(std::string_view text);
std::string_view without_bom(std::string_view text);
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
// Empty pieces are dropped.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

// At most about `limit` bytes: the head and the tail, with a line between them that says what was cut.
std::string head_and_tail(std::string_view text, std::size_t limit);
std::string cut_mark(std::size_t bytes_cut);

// "1 test", "2 tests".
std::string count_of(std::size_t count, std::string_view noun);

// The whole text must be the number.
template <typename Integer>
std::optional<Integer> parse_integer(std::string_view text, int base = 10) {
  Integer value{};
  const char* const first = std::to_address(text.begin());
  const char* const last = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(first, last, value, base);
  if (error != std::errc{} || stop != last) return std::nullopt;
  return value;
}

}  // namespace sanrun
