// Names a frame from its module's symbol table, for a process that has no sanitizer to do so.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "model/finding.hpp"

namespace sanrun {

class FrameNames {
 public:
  void operator()(Frame& frame);

 private:
  std::map<std::string, std::map<std::uint64_t, std::string>> functions_;  // by module and address
};

}  // namespace sanrun
