// Notices a test program that is replaced or removed during the run. Its verdicts would be of two builds.
#pragma once

#include <map>
#include <optional>

#include "launch/target.hpp"
#include "model/events.hpp"
#include "os/paths.hpp"

namespace sanrun {

class ProgramWatch {
 public:
  // Only the first launch counts: until then, a fixture may still be building the program.
  void note_launch(const Target& target) { stamps_.try_emplace(&target, stamp_of(target.path())); }
  std::optional<ProblemSeen> change_of(const Target& target) const;

 private:
  std::map<const Target*, FileStamp> stamps_;
};

}  // namespace sanrun
