// Standard output as a place for messages that a run can do without: once it is closed or full, they
// are dropped.
#pragma once

#include <cstddef>
#include <string_view>

namespace sanrun {

class Terminal {
 public:
  Terminal();

  // A person is watching, and a line can be drawn again.
  bool is_interactive() const { return interactive_; }
  bool wants_colour() const { return colour_; }
  static std::size_t columns();

  void write(std::string_view text);

 private:
  bool open_ = false;
  bool interactive_ = false;
  bool colour_ = false;
};

}  // namespace sanrun
