// Finds the first line of some output that holds one of a few texts, in bounded memory.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace sanrun {

class LineWatch {
 public:
  explicit LineWatch(std::span<const std::string> texts) : texts_(texts) {}

  // The bytes may be cut anywhere.
  void feed(std::string_view bytes);
  // The line, if one has come since the last call.
  std::optional<std::string> take();

 private:
  void look_at_line();

  std::span<const std::string> texts_;
  std::string line_;
  std::optional<std::string> found_;
};

}  // namespace sanrun
