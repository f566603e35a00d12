// What could be learnt about the AMD GPU code of one file.
#pragma once

#include <set>
#include <string>

namespace sanrun {

struct OffloadTargets {
  std::set<std::string> targets;  // such as "gfx90a:xnack+"
  std::string problem;            // why there may be more, or empty
};

}  // namespace sanrun
