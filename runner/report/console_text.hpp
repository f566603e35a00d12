// Text for a terminal or a CI log. Each line is made safe as a whole, so that two harmless pieces cannot
// join into a workflow command; only then is it coloured.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sanrun {

enum class Style : std::uint8_t { plain, bold, faint, red, green, yellow, cyan };

class ConsoleText {
 public:
  explicit ConsoleText(bool colour) : colour_(colour) {}

  void blank_line() { text_ += '\n'; }
  void line(std::string_view text, Style style = Style::plain);
  // `label` is a word of sanrun's own, and takes the style.
  void labelled(std::string_view label, Style style, std::string_view text);
  void labelled_block(std::string_view label, Style style, std::string_view text);
  // Several lines, indented.
  void block(std::string_view text, std::string_view indent, Style style = Style::plain);

  const std::string& str() const { return text_; }

 private:
  void paint(std::string_view safe_text, Style style);

  bool colour_;
  std::string text_;
};

}  // namespace sanrun
