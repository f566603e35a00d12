// Stdout and stderr for messages. A reader that is slow, stuck or gone never holds up a run for long: what it
// has not taken is kept for later, and in the end dropped.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

namespace sanrun {

class MessageStream {
 public:
  static MessageStream& out();
  static MessageStream& error();

  void write(std::string_view text);
  // Returns once all is written, or the reader has taken nothing for `patience`, or after `longest`.
  void drain(std::chrono::milliseconds patience, std::chrono::milliseconds longest);
  bool has_lost_text() const { return has_dropped_ || !backlog_.empty(); }

 private:
  explicit MessageStream(int fd) : fd_(fd) {}

  int fd_;
  std::string backlog_;
  bool is_behind_ = false;
  bool has_dropped_ = false;
};

// First of all: a closed standard stream stays unusable, but its number cannot go to a file of sanrun's.
void reserve_standard_streams();

// Standard output as a place for messages that a run can do without.
class Terminal {
 public:
  Terminal();

  // A person is watching, and a line can be drawn again.
  bool is_interactive() const { return interactive_; }
  bool wants_colour() const { return colour_; }
  static std::size_t columns();

  void write(std::string_view text) { stream_->write(text); }

 private:
  MessageStream* stream_ = &MessageStream::out();
  bool interactive_ = false;
  bool colour_ = false;
};

}  // namespace sanrun
