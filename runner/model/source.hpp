// A place in the user's sources, and the lines around it.
#pragma once

#include <string>
#include <vector>

namespace sanrun {

struct SourcePlace {
  std::string file;
  int line = 0;  // 0 if unknown
  auto operator<=>(const SourcePlace&) const = default;
};

struct SourceLines {
  int first_line = 0;
  std::vector<std::string> lines;
  bool operator==(const SourceLines&) const = default;
};

}  // namespace sanrun
