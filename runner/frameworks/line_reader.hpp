// An EventReader for a framework that writes its events as lines.
#pragma once

#include "frameworks/adapter.hpp"
#include "text/strings.hpp"

namespace sanrun {

class LineReader : public EventReader {
 public:
  void read(std::string_view bytes, std::vector<FrameworkEvent>& events) final {
    while (contains(bytes, "\n")) {
      read_line(line_ += take_until(bytes, '\n'), events);
      line_.clear();
    }
    line_ += bytes;
  }

 private:
  virtual void read_line(std::string_view line, std::vector<FrameworkEvent>& events) = 0;

  std::string line_;
};

}  // namespace sanrun
