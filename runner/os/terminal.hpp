// Standard output as a place for messages that a run can do without.
#pragma once

#include <cstddef>
#include <string_view>

namespace sanrun {

class Outlet;

class Terminal {
 public:
  Terminal();

  // A person is watching, and a line can be drawn again.
  bool is_interactive() const { return interactive_; }
  bool wants_colour() const { return colour_; }
  static std::size_t columns();

  void write(std::string_view text);

 private:
  Outlet* outlet_;
  bool interactive_ = false;
  bool colour_ = false;
};

}  // namespace sanrun
