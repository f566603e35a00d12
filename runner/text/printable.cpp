#include "text/printable.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cstdint>
#include <iterator>

namespace sanrun {
namespace {

bool is_graphic_ascii(char letter) { return letter > ' ' && letter <= '~'; }

bool is_control(std::uint32_t code) {
  return (code < 0x20 && code != '\t' && code != '\n') || (code >= 0x7f && code <= 0x9f);
}

// Line separators, marks that reorder the text around them, and the two that XML forbids.
bool is_unsafe_symbol(std::uint32_t code) {
  return (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) || code == 0xfffe ||
         code == 0xffff;
}

// GitHub trims every kind of blank from a line before it looks for "::".
std::string without_commands(std::string_view text) {
  std::string safe;
  bool at_line_start = true;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (at_line_start && text.substr(index).starts_with("::")) safe += '\\';
    at_line_start = text[index] == '\n' || (at_line_start && !is_graphic_ascii(text[index]));
    safe += text[index];
  }
  boost::replace_all(safe, "##[", "##\\[");
  boost::replace_all(safe, "##vso[", "##vso\\[");
  return safe;
}

}  // namespace

std::string visible_text(std::string_view bytes) {
  if (std::ranges::all_of(bytes, [](char letter) { return letter == ' ' || is_graphic_ascii(letter); })) {
    return std::string(bytes);
  }
  // The newline keeps the library from throwing at a sequence that the end of the text cuts short.
  std::string valid = utf8::replace_invalid(std::string(bytes) + '\n');
  valid.pop_back();
  std::string text;
  for (auto next = valid.cbegin(); next != valid.cend();) {
    const std::uint32_t code = utf8::next(next, valid.cend());
    if (code == '\r' && next != valid.cend() && *next == '\n') continue;
    if (is_control(code)) {
      text += fmt::format("\\x{:02x}", code);
    } else if (is_unsafe_symbol(code)) {
      text += fmt::format("\\u{:04x}", code);
    } else {
      utf8::append(code, std::back_inserter(text));
    }
  }
  return text;
}

std::string printable(std::string_view bytes) { return without_commands(visible_text(bytes)); }

std::string printable_line(std::string_view bytes) {
  return printable(boost::replace_all_copy(visible_text(bytes), "\n", "\\n"));
}

std::string printable_json(std::string json) {
  boost::replace_all(json, "#[", "#\\u005b");
  boost::replace_all(json, "#vso[", "#vso\\u005b");
  return json;
}

bool could_be_ci_command(std::string_view bytes) {
  if (bytes.find_first_of(":#") == std::string_view::npos) return false;
  // Raw, any control character may end a line or count as a blank.
  std::string text(bytes);
  std::ranges::replace_if(text, [](unsigned char letter) { return is_control(letter); }, '\n');
  return without_commands(text) != text;
}

}  // namespace sanrun
