#include "engine/stop_ladder.hpp"

#include <algorithm>

#include "os/descendants.hpp"

namespace sanrun {
namespace {

constexpr double seconds_to_answer = 1;
constexpr double seconds_from_interrupt_to_kill = 2.25;
constexpr double seconds_to_terminate = 1;
constexpr double seconds_to_die = 2;  // a process stuck in a driver is then left behind
constexpr double seconds_to_die_at_interrupt = 0.5;
constexpr std::size_t most_threads_asked = 64;

}  // namespace

void StopLadder::begin(bool has_timed_out, double now) {
  if (const auto own_signal = signal_named(rules_->timeout_signal); own_signal && has_timed_out) {
    signal_process(probe_->works ? probe_->process_id : group_, *own_signal);
    step_to(Rung::signalled, now);
  } else {
    step_to(probe_->works ? Rung::asked_for_stack : Rung::terminated, now);
  }
}

void StopLadder::hurry(bool kills_at_once, double now) {
  if (rung_ >= Rung::killed) return;
  if (!hurried_at_) hurried_at_ = now;
  if (kills_at_once || now - *hurried_at_ > seconds_from_interrupt_to_kill) step_to(Rung::killed, now);
}

void StopLadder::step_to(Rung rung, double now) {
  rung_ = rung;
  on_rung_since_ = now;
  const int tests = probe_->process_id;
  if (rung == Rung::asked_for_stack) {
    signal_thread(tests, tests, probe::stack_signal());
  } else if (rung == Rung::asked_all_threads) {
    std::vector<int> threads = threads_of(tests);
    std::erase(threads, tests);
    threads.resize(std::min(threads.size(), most_threads_asked));
    for (const int thread : threads) signal_thread(tests, thread, probe::stack_signal());
  } else if (rung == Rung::terminated) {
    terminate_group(group_);
  } else if (rung == Rung::killed) {
    kill_group(group_);
  }
}

void StopLadder::climb(double now) {
  const double waited = now - on_rung_since_;
  switch (rung_) {
    case Rung::running:
      // A crash inside the allocator leaves the last leak check waiting for its lock.
      if (now - probe_->dying_since.value_or(now) > seconds_for_last_steps) step_to(Rung::killed, now);
      break;
    case Rung::signalled:
      if (waited > rules_->grace_seconds) step_to(Rung::killed, now);
      break;
    case Rung::asked_for_stack:
      if (probe_->dying_since || waited > seconds_to_answer) step_to(Rung::asked_all_threads, now);
      break;
    case Rung::asked_all_threads:
      if (probe_->is_parked || waited > (probe_->dying_since ? seconds_for_last_steps : seconds_to_answer))
        step_to(Rung::terminated, now);
      break;
    case Rung::terminated:
      if (waited > seconds_to_terminate) step_to(Rung::killed, now);
      break;
    case Rung::killed:
      if (waited > (hurried_at_ ? seconds_to_die_at_interrupt : seconds_to_die)) step_to(Rung::given_up, now);
      break;
    case Rung::given_up:
      break;
  }
}

}  // namespace sanrun
