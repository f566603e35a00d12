// What a set-up has left running for the tests after it. It lives until the run ends.
#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "launch/launch.hpp"
#include "model/events.hpp"

namespace sanrun {

class Servers {
 public:
  // Holds the ended launch, whose pipe and folder they still write to.
  void keep(std::unique_ptr<Launch> launch) { kept_.push_back(std::move(launch)); }
  // So that none waits at a full pipe.
  void discard_output(std::span<char> buffer) const;
  // Each finding that they have given since their set-up ended, followed by its sighting.
  std::vector<Event> findings() const;
  void clear() { kept_.clear(); }

 private:
  std::vector<std::unique_ptr<Launch>> kept_;
};

}  // namespace sanrun
