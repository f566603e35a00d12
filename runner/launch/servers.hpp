// What a set-up has left running for the tests after it. It lives until the run ends.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "launch/launch.hpp"
#include "model/events.hpp"

namespace sanrun {

class Servers {
 public:
  // Holds the ended launch, whose pipe and folder they still write to.
  void keep(std::unique_ptr<Launch> launch);
  // So that none waits at a full pipe.
  void discard_output(std::span<char> buffer) const;
  // One for each set-up whose servers have had a sanitizer's report since it ended.
  std::vector<ProblemSeen> problems() const;
  void clear() { kept_.clear(); }

 private:
  struct Kept {
    std::unique_ptr<Launch> launch;
    std::map<std::filesystem::path, std::uintmax_t> bytes_judged;  // of each report file
  };
  std::vector<Kept> kept_;
};

}  // namespace sanrun
