// The one way in which a process is stopped: ask for its stacks, signal its group, wait, kill.
#pragma once

#include <cstdint>
#include <optional>

#include "model/entry.hpp"
#include "observe/observer.hpp"

namespace sanrun {

// For a report, stacks or a leak check, symbolizer included.
inline constexpr double seconds_for_last_steps = 30;

// `now` counts seconds from the launch.
class StopLadder {
 public:
  // Both must outlive this.
  StopLadder(int group, const ProbeState& probe, const EndingRules& rules)
      : group_(group), probe_(&probe), rules_(&rules) {}

  bool has_begun() const { return rung_ != Rung::running; }
  // It was killed, and has had its time to die.
  bool has_given_up() const { return rung_ == Rung::given_up; }

  void begin(bool has_timed_out, double now);
  // The run is being interrupted, so the remaining steps get less time.
  void hurry(bool kills_at_once, double now);
  // Takes the step that is due, if one is.
  void climb(double now);

 private:
  enum class Rung : std::uint8_t {
    running,
    signalled,
    asked_for_stack,
    asked_all_threads,
    terminated,
    killed,
    given_up
  };

  void step_to(Rung rung, double now);

  int group_;
  const ProbeState* probe_;
  const EndingRules* rules_;
  Rung rung_ = Rung::running;
  double on_rung_since_ = 0;
  std::optional<double> hurried_at_;
};

}  // namespace sanrun
