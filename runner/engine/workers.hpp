// Which batches may run at once: -j, GPUs, locks and resources. It also notes what ran beside each process.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <vector>

#include "engine/device_pool.hpp"
#include "engine/gpu_sharing.hpp"
#include "launch/launcher.hpp"
#include "plan/resources.hpp"

namespace sanrun {

class Workers {
 public:
  // `launcher` must outlive this.
  Workers(Launcher& launcher, std::size_t count, GpuSharing sharing = {})
      : launcher_(&launcher), sharing_(sharing), workers_(count) {}

  void offer(std::vector<Resource> resources) { resources_ = ResourcePool(std::move(resources)); }
  Launcher& launcher() const { return *launcher_; }

  std::size_t idle() const;
  // How many can be busy at once, as far as the GPUs and the host have shown.
  std::size_t useful() const { return sharing_.useful_among(workers_.size()); }
  // Of the idle ones, and at least one.
  std::size_t useful_idle() const;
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
  // A running process holds one of its locks or resources that it needs, or is of its entry and must not be.
  bool is_locked_out(const Target& target, const Batch& batch) const;
  ProcessStarted start(const Target& target, Batch batch, std::filesystem::path log);

  // As Launcher::wait(), with each outcome's surroundings filled in.
  std::vector<EndedProcess> wait();
  std::vector<Orphan> end_all();
  // With its times, but not yet with what it can vouch for.
  ProcessEnded record_of(const EndedProcess& ended) const;

 private:
  struct Worker {
    ProcessNumber process = 0;  // none while it is idle
    const Target* target = nullptr;
    Company company = Company::any;
    std::size_t slots = 0;
    std::vector<Device> devices;
    std::size_t most_on_its_gpu = 1;
    ResourceShares resources;
    Surroundings surroundings;
  };

  std::vector<Device> devices_for(const Target& target, const Batch& batch) const;
  std::size_t slots_for(const Target& target, const Batch& batch) const;
  void release(Worker& worker);
  void watch_running_processes();

  Launcher* launcher_;
  DevicePool pool_;
  GpuSharing sharing_;
  double last_watched_ = 0;
  ResourcePool resources_;
  std::vector<Worker> workers_;
  ProcessNumber launched_ = 0;
};

}  // namespace sanrun
