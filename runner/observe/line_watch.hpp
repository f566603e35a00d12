// Finds the first line of some output that holds one of a few texts, or a match of a pattern in CMake's
// syntax, in bounded memory.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "observe/ending_watch.hpp"

namespace sanrun {

class LineWatch {
 public:
  explicit LineWatch(std::span<const std::string> texts, std::span<const std::string> patterns = {})
      : texts_(texts), rules_{.skip_patterns = {patterns.begin(), patterns.end()}} {}
  LineWatch(const LineWatch&) = delete;
  LineWatch& operator=(const LineWatch&) = delete;
  ~LineWatch() = default;

  // The bytes may be cut anywhere.
  void feed(std::string_view bytes);
  // The line or the pattern, if one has come since the last call.
  std::optional<std::string> take();

 private:
  void look_at_line();

  std::span<const std::string> texts_;
  EndingRules rules_;
  std::optional<EndingWatch> patterns_;
  std::string line_;
  std::optional<std::string> found_;
};

}  // namespace sanrun
