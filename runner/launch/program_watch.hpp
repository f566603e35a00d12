// Notices a test program that is replaced or removed during the run. Its verdicts would be of two builds.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <utility>

#include "launch/target.hpp"
#include "model/events.hpp"

namespace sanrun {

class ProgramWatch {
 public:
  // Only the first launch counts: until then, a fixture may still be building the program.
  void note_launch(const Target& target) { stamps_.try_emplace(&target, stamp_of(target)); }
  std::optional<ProblemSeen> change_of(const Target& target) const;

 private:
  using Stamp = std::pair<std::uintmax_t, std::filesystem::file_time_type>;
  static Stamp stamp_of(const Target& target);

  std::map<const Target*, Stamp> stamps_;
};

}  // namespace sanrun
