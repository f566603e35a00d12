// Up to -j launches at once. The one owner of the run's processes, on one thread.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <vector>

#include "engine/device_checkup.hpp"
#include "engine/device_pool.hpp"
#include "engine/launch.hpp"
#include "engine/program_watch.hpp"
#include "os/descendants.hpp"
#include "os/event_loop.hpp"
#include "plan/resources.hpp"

namespace sanrun {

class Workers {
 public:
  struct Finished {
    std::unique_ptr<Launch> launch;
    ProcessOutcome outcome;
    bool had_company = false;
    bool shared_a_device = false;
    std::vector<SickDevice> sick;
  };

  Workers(std::size_t count, std::size_t jobs_per_device, TimeLimits limits, std::filesystem::path scratch);

  void offer(std::vector<Resource> resources) { resources_ = ResourcePool(std::move(resources)); }

  std::size_t idle() const;
  bool are_busy() const { return idle() < workers_.size(); }
  ProcessNumber next_process() const { return launched_ + 1; }
  bool has_device_left(const Target& target) const;
  // What keeps all further processes of the target from starting.
  std::optional<ProblemSeen> obstacle_to(const Target& target) const;
  bool has_devices_for(const Target& target, const Batch& batch) const;
  bool could_ever_get_resources(const Target& target) const {
    return resources_.could_ever_grant(target.entry.constraints.resource_groups);
  }
  bool can_start(const Target& target, const Batch& batch) const;
  // A running process holds one of its locks, or resources that it needs.
  bool is_locked_out(const Target& target) const;
  ProcessStarted start(const Target& target, Batch batch, std::filesystem::path log);

  // Returns when a process has ended, or after about a tenth of a second.
  std::vector<Finished> wait();
  // Kills all that still runs. Returns the processes that do not die.
  std::vector<Orphan> end_all();
  std::vector<TestIndex> take_tests_from(Launch& launch, std::size_t count) {
    return launch.hand_over(count, buffer_);
  }
  std::vector<Launch*> running() const;
  // With the counts left at zero.
  Progress progress() const;
  ProcessEnded record_of(const Launch& launch, const ProcessOutcome& outcome) const;

  int stop_signal() const { return loop_.first_signal(); }
  bool is_out_of_time() const { return is_out_of_time_; }
  // Every process is being stopped, and no other may start.
  bool is_stopping() const { return stop_signal() != 0 || is_out_of_time_; }
  double seconds() const { return clock_.seconds(); }

 private:
  struct Worker : Finished {
    ResourceShares resources;
    std::unique_ptr<DeviceCheckup> checkup;  // it keeps the worker and its devices after the launch has ended
  };

  std::vector<Device> devices_for(const Target& target, const Batch& batch) const;
  std::size_t slots_for(const Target& target, const Batch& batch) const;
  // True once the worker is done.
  bool attend(Worker& worker, bool& is_flooded);
  Finished release(Worker& worker);

  TimeLimits limits_;
  std::filesystem::path scratch_;
  Stopwatch clock_;
  EventLoop loop_;
  Orphanage orphanage_;
  ProgramWatch programs_;
  DevicePool pool_;
  ResourcePool resources_;
  std::vector<Worker> workers_;
  std::vector<char> buffer_;
  ProcessNumber launched_ = 0;
  bool is_out_of_time_ = false;
};

}  // namespace sanrun
