// The small steps that the readers of tools' output share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "text/strings.hpp"

namespace sanrun {

inline constexpr std::string_view decimal_digits = "0123456789";

using Phrases = std::initializer_list<std::string_view>;

inline bool is_any(std::string_view text, Phrases phrases) {
  return std::ranges::find(phrases, text) != phrases.end();
}

inline bool starts_with_any(std::string_view text, Phrases phrases) {
  return std::ranges::any_of(phrases, [text](std::string_view phrase) { return text.starts_with(phrase); });
}

inline bool contains_any(std::string_view text, Phrases phrases) {
  return std::ranges::any_of(phrases, [text](std::string_view phrase) { return contains(text, phrase); });
}

// All of `text` if `mark` is not in it.
inline std::string_view text_before(std::string_view text, std::string_view mark) {
  return text.substr(0, text.find(mark));
}

inline std::optional<std::string_view> text_after(std::string_view text, std::string_view mark) {
  const auto at = text.find(mark);
  if (at == std::string_view::npos) return std::nullopt;
  return text.substr(at + mark.size());
}

inline bool consume_back(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

// Removes the number at the front of `text`, if there is one.
inline std::optional<std::uint64_t> consume_number(std::string_view& text, int base = 10) {
  std::uint64_t value = 0;
  const char* const first = std::to_address(text.begin());
  const auto [stop, error] = std::from_chars(first, std::to_address(text.end()), value, base);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(stop - first));
  return value;
}

inline std::string_view last_path_part(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace sanrun
