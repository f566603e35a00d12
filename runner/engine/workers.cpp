#include "engine/workers.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace sanrun {
namespace {

constexpr double seconds_between_ticks = 0.1;
constexpr std::chrono::milliseconds pause_between_reads{5};
constexpr std::size_t read_size = std::size_t{1} << 20U;

// Leaves time to end the processes and write the reports.
double time_to_stop(double run_seconds) {
  return run_seconds - std::clamp(run_seconds / 10, std::min(run_seconds / 2, 3.0), 20.0);
}

}  // namespace

Workers::Workers(std::size_t count, TimeLimits limits, std::filesystem::path scratch)
    : limits_(limits), scratch_(std::move(scratch)), launches_(count), buffer_(read_size) {}

std::size_t Workers::idle() const {
  return static_cast<std::size_t>(std::count(launches_.begin(), launches_.end(), nullptr));
}

ProcessStarted Workers::start(const Target& target, Batch batch, std::filesystem::path log) {
  const auto free = std::find(launches_.begin(), launches_.end(), nullptr);
  ProcessStarted started{.process = ++launched_,
                         .binary = batch.binary,
                         .purpose = std::string(name_of(batch.purpose)),
                         .worker = static_cast<std::uint32_t>(free - launches_.begin()),
                         .at_seconds = seconds(),
                         .tests = batch.tests};
  *free = std::make_unique<Launch>(loop_, LaunchRequest{&target, std::move(batch), launched_, std::move(log)},
                                   scratch_ / std::to_string(launched_), limits_);
  orphanage_.add_child((*free)->id());
  return started;
}

std::vector<Workers::Finished> Workers::wait() {
  std::vector<Finished> finished;
  const double until = seconds() + seconds_between_ticks;
  for (bool is_flooded = false; finished.empty() && seconds() < until;) {
    loop_.wait(is_flooded ? std::chrono::milliseconds(0) : pause_between_reads);
    is_flooded = false;
    is_out_of_time_ = limits_.run_seconds && seconds() > time_to_stop(*limits_.run_seconds);
    for (std::unique_ptr<Launch>& launch : launches_) {
      if (!launch) continue;
      is_flooded = launch->attend(buffer_) || is_flooded;
      if (is_stopping()) launch->interrupt(loop_.signal_count() > 1);
      if (!launch->has_ended()) continue;
      ProcessOutcome outcome = launch->finish(orphanage_);
      spdlog::debug("process {} {}", outcome.process, describe(outcome.ending));
      orphanage_.remove_child(launch->id());
      finished.push_back({std::move(launch), std::move(outcome)});
    }
  }
  // A test may be waiting for an orphan of its own to vanish.
  orphanage_.bury();
  return finished;
}

std::vector<Launch*> Workers::running() const {
  std::vector<Launch*> running;
  for (const auto& launch : launches_) {
    if (launch) running.push_back(launch.get());
  }
  return running;
}

Progress Workers::progress() const {
  Progress progress{.seconds = seconds()};
  for (const Launch* launch : running()) progress.running.push_back(launch->activity());
  return progress;
}

ProcessEnded Workers::record_of(const ProcessOutcome& outcome) const {
  return {.process = outcome.process,
          .at_seconds = seconds(),
          .startup_seconds = outcome.startup_seconds,
          .how = describe(outcome.ending),
          .suppression_hits = outcome.suppression_hits};
}

}  // namespace sanrun
