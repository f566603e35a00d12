#include "report/console_text.hpp"

#include <fmt/format.h>

#include "model/enum_names.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace sanrun {

void ConsoleText::line(std::string_view text, Style style) {
  paint(printable_line(text), style);
  text_ += '\n';
}

void ConsoleText::labelled(std::string_view label, Style style, std::string_view text) {
  paint(label, style);
  text_ += ' ';
  line(text);
}

void ConsoleText::labelled_block(std::string_view label, Style style, std::string_view text) {
  labelled(label, style, take_line(text));
  block(text, std::string(label.size() + 1, ' '));
}

void ConsoleText::block(std::string_view text, std::string_view indent, Style style) {
  while (!text.empty()) {
    const std::string_view next = take_line(text);
    line(next.empty() ? std::string() : std::string(indent).append(next), style);
  }
}

void ConsoleText::paint(std::string_view safe_text, Style style) {
  constexpr EnumNames<Style, 7> codes{{"0", "1", "2", "1;31", "1;32", "1;33", "36"}};
  if (colour_ && style != Style::plain) {
    text_ += fmt::format("\x1b[{}m{}\x1b[0m", codes.name_of(style), safe_text);
  } else {
    text_ += safe_text;
  }
}

}  // namespace sanrun
