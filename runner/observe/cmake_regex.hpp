// Searches output of any length for a regular expression in CMake's syntax, and keeps none of that output.
// CMake knows only ^ $ . [] * + ? | and (). A backslash takes the next character as it is, a dot matches a
// line's end too, and the anchors mean the ends of the whole text.
#pragma once

#include <bitset>
#include <cstddef>
#include <string_view>
#include <vector>

namespace sanrun {

class CmakeRegex {
 public:
  // Throws std::invalid_argument for a pattern that CMake rejects.
  explicit CmakeRegex(std::string_view pattern);

  // The text may be cut anywhere.
  void feed(std::string_view text);
  void finish() { pass_anchor(text_end); }
  bool is_found() const { return places_[last_].is_reached; }

 private:
  static constexpr std::size_t text_begin = 256;
  static constexpr std::size_t text_end = 257;
  using Symbols = std::bitset<text_end + 1>;
  using Places = std::vector<std::size_t>;

  // One character, set or anchor of the pattern, or a junction, which uses up nothing.
  struct Place {
    Symbols symbols;
    Places next;
    bool is_junction = false;
    bool is_reached = false;
  };
  class Parser;

  void reach(const Places& places);
  void step(std::size_t symbol);
  void pass_anchor(std::size_t anchor);

  std::vector<Place> places_;
  Places first_;
  Symbols first_symbols_;
  Places reached_;
  Places previous_;
  std::size_t last_ = 0;
};

}  // namespace sanrun
