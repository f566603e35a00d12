// One running process: its files, its output and its time limits.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "launch/launch_plan.hpp"
#include "launch/stop_ladder.hpp"
#include "launch/target.hpp"
#include "model/batch.hpp"
#include "observe/later_reports.hpp"
#include "observe/observer.hpp"
#include "os/descendants.hpp"
#include "os/event_loop.hpp"
#include "os/files.hpp"
#include "os/open_count.hpp"
#include "os/output_pipe.hpp"

namespace sanrun {

inline constexpr double default_test_seconds = 900;

struct TimeLimits {
  std::optional<double> test_seconds;  // beats an entry's own
  double startup_seconds = 900;        // for each stretch outside a test
  std::optional<double> run_seconds;
};

inline double test_seconds_for(const Target& target, const TimeLimits& limits) {
  return limits.test_seconds.value_or(target.entry.test_seconds.value_or(default_test_seconds));
}

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct LaunchRequest {
  const Target* target = nullptr;
  Batch batch;
  ProcessNumber process = 0;
  std::filesystem::path log;  // empty: kept only as long as the launch
  std::vector<Device> devices;
  Environment variables;  // for this process only
};

class Launch {
 public:
  // `tmpdir_of_run` is made by the first launch that shares it.
  Launch(EventLoop& loop, LaunchRequest request, const std::filesystem::path& folder,
         const TimeLimits& limits, std::optional<ScratchFolder>& tmpdir_of_run);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  // Reads what has come and enforces the limits. True if there was so much that more is likely.
  bool attend(std::span<char> buffer);
  void interrupt(bool at_once);
  // Nothing unless it is running its batch's tests in their order.
  std::optional<Pace> pace() const;
  // Takes at most so many tests from the end of its batch: those that it will now never start.
  std::vector<TestIndex> hand_over(std::size_t count, std::span<char> buffer);
  std::size_t tests_handed_over() const { return tests_handed_over_; }
  // The framework's own sharding has selected other tests than its batch. It is then ended, and tells
  // nothing.
  bool has_strayed() const;
  bool has_ended() const { return has_ended_; }
  // Once it has: ends what it left behind, unless that may be a server.
  ProcessOutcome finish(const OrphanReaper& reaper);
  bool has_left_servers() const { return servers_reports_.has_value(); }
  std::vector<Finding> findings_of_servers() const {
    return servers_reports_ ? servers_reports_->findings() : std::vector<Finding>();
  }
  void discard_output(std::span<char> buffer) const { pipe_->read_available(buffer); }

  int id() const { return child_ ? child_->id() : 0; }
  std::uint64_t peak_memory_bytes() const { return child_ ? child_->peak_memory_bytes() : 0; }
  const LaunchRequest& request() const { return request_; }
  const std::filesystem::path& folder() const { return place_.folder; }
  Observer& observer() { return *observer_; }
  double seconds() const { return clock_.seconds(); }
  Progress::Running activity() const;
  // For what it is doing now.
  double current_limit() const;

 private:
  void name_tmpdir_in(Environment& environment, std::optional<ScratchFolder>& tmpdir_of_run);
  std::size_t read_output(std::span<char> buffer);
  void read_all_output(std::span<char> buffer);
  std::size_t read_events();
  std::size_t look_for_other_ranks();
  bool awaits_late_output();
  void enforce_limits();
  void enforce_limit(double limit, double counted_from);
  void begin_stopping(std::optional<Ending> cause);
  void end_leftovers(const OrphanReaper& reaper);

  LaunchRequest request_;
  TimeLimits limits_;
  LaunchPlace place_;
  std::optional<ScratchFolder> own_tmpdir_;  // outlives the child
  std::unique_ptr<OutputPipe> pipe_;
  std::unique_ptr<LoopbackListener> listener_;
  std::optional<Descriptor> framework_log_;
  std::optional<OpenCount> log_opens_;
  std::size_t log_bytes_read_ = 0;
  std::unique_ptr<Observer> observer_;
  std::unique_ptr<Child> child_;  // none for a plain program that could not be started
  std::unique_ptr<StopLadder> ladder_;
  std::string why_not_started_;
  Stopwatch clock_;
  double spared_until_ = 0;
  std::optional<double> exited_at_;
  std::optional<Ending> stopped_for_;
  std::optional<LaterReports> servers_reports_;
  std::size_t tests_handed_over_ = 0;
  bool selects_by_stride_ = false;
  bool has_ended_ = false;
};

}  // namespace sanrun
