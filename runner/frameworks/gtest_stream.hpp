// Reads the lines of GoogleTest's --gtest_stream_result_to.
#pragma once

#include <string>
#include <string_view>

#include "frameworks/events.hpp"

namespace sanrun {

class GtestStream {
 public:
  // One line, without its end.
  FrameworkEvent read(std::string_view line);

 private:
  std::string suite_;
};

}  // namespace sanrun
