// An EventReader for a framework that writes its events as lines. A long line loses its end.
#pragma once

#include "frameworks/adapter.hpp"
#include "text/strings.hpp"

namespace sanrun {

class LineReader : public EventReader {
 public:
  void read(std::string_view bytes, std::vector<FrameworkEvent>& events) final {
    while (contains(bytes, "\n")) {
      keep(take_until(bytes, '\n'));
      if (line_.size() < longest_line && ends_inside_a_name(line_, bytes)) {
        keep("\n");
        continue;
      }
      read_line(line_, events);
      line_.clear();
    }
    keep(bytes);
  }

 private:
  static constexpr std::size_t longest_line = std::size_t{1} << 20U;

  void keep(std::string_view piece) { line_ += piece.substr(0, longest_line - line_.size()); }
  virtual void read_line(std::string_view line, std::vector<FrameworkEvent>& events) = 0;
  // `rest` is what has come after the line so far.
  virtual bool ends_inside_a_name(std::string_view line, std::string_view rest) const = 0;

  std::string line_;
};

}  // namespace sanrun
