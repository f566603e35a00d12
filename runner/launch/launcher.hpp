// Starts and ends processes, and tells the time. It is all that the engine needs of the system, so a test can
// put a scripted one in its place.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "launch/device_checkup.hpp"
#include "launch/launch.hpp"
#include "model/usage.hpp"

namespace sanrun {

// Valid until the launcher is next asked to do anything.
struct RunningProcess {
  const LaunchRequest* request = nullptr;
  const ProcessOutcome* so_far = nullptr;
  std::size_t finished_runs = 0;
  std::size_t red_runs = 0;
  std::optional<Pace> pace;       // none unless it is running its batch's tests in their order
  bool lacks_gpu_memory = false;  // a test that was refused some has ended, and has not passed
};

struct EndedProcess {
  LaunchRequest request;  // less the tests that it handed over
  ProcessOutcome outcome;
  std::size_t tests_handed_over = 0;
  std::uint64_t peak_memory_bytes = 0;
  std::vector<SickDevice> sick;
  std::unique_ptr<Launch> listing;  // whose files and output hold the list
};

class Launcher {
 public:
  Launcher() = default;
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  virtual ~Launcher() = default;

  virtual void start(LaunchRequest request) = 0;
  // Returns when a process has ended, or after about a tenth of a second.
  virtual std::vector<EndedProcess> wait() = 0;
  virtual std::vector<RunningProcess> running() const = 0;
  // Takes at most so many tests from the end of its batch: those that it will now never start.
  virtual std::vector<TestIndex> hand_over(ProcessNumber process, std::size_t count) = 0;
  virtual Usage usage_of(ProcessNumber /*process*/) const { return {}; }
  virtual void interrupt(ProcessNumber process) = 0;
  // Kills all that still runs. Returns the processes that do not die.
  virtual std::vector<Orphan> end_all() = 0;

  // With the counts left at zero.
  virtual Progress progress() = 0;
  // If its program has been replaced or removed since its first launch.
  virtual std::optional<ProblemSeen> change_of(const Target& target) const = 0;
  virtual double seconds() const = 0;
  virtual int stop_signal() const = 0;
  virtual bool is_out_of_time() const = 0;

  // Every process is being stopped, and no other may start.
  bool is_stopping() const { return stop_signal() != 0 || is_out_of_time(); }
};

}  // namespace sanrun
