// Stdout and stderr for messages. A reader that is slow, stuck or gone never holds up a run for long: what it
// has not taken is kept for later, and in the end dropped.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

namespace sanrun {

class Outlet {
 public:
  static Outlet& out();
  static Outlet& error();

  void write(std::string_view text);
  // Returns once all is written, or the reader has taken nothing for `patience`, or after `longest`.
  void drain(std::chrono::milliseconds patience, std::chrono::milliseconds longest);
  bool has_lost_text() const { return has_dropped_ || !backlog_.empty(); }

 private:
  explicit Outlet(int fd) : fd_(fd) {}

  int fd_;
  std::string backlog_;
  bool is_behind_ = false;
  bool has_dropped_ = false;
};

// First of all: a closed standard stream stays unusable, but its number cannot go to a file of sanrun's.
void reserve_standard_streams();

}  // namespace sanrun
