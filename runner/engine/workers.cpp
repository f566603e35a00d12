#include "engine/workers.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace sanrun {
namespace {

constexpr double seconds_between_ticks = 0.1;
constexpr double longest_health_check = 60;
constexpr std::chrono::milliseconds pause_between_reads{5};
constexpr std::size_t read_size = std::size_t{1} << 20U;

// Leaves time to end the processes and write the reports.
double time_to_stop(double run_seconds) {
  return run_seconds - std::clamp(run_seconds / 10, std::min(run_seconds / 2, 3.0), 20.0);
}

std::size_t devices_wanted(const Target& target, const Batch& batch) {
  const auto is_for_gpu = [](const Constraints::ResourceGroup& group) {
    return std::ranges::any_of(group, [](const auto& slots) {
      return slots.first.starts_with("gpu") || slots.first.starts_with("gfx");
    });
  };
  const auto groups =
      static_cast<std::size_t>(std::ranges::count_if(target.entry.constraints.resource_groups, is_for_gpu));
  return std::min(target.devices.size(), std::max(groups, target.devices_needed_by(batch.tests)));
}

}  // namespace

Workers::Workers(std::size_t count, std::size_t jobs_per_device, TimeLimits limits,
                 std::filesystem::path scratch)
    : limits_(limits),
      scratch_(std::move(scratch)),
      pool_(jobs_per_device),
      workers_(count),
      buffer_(read_size) {}

std::size_t Workers::idle() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(workers_, [](const Worker& worker) { return !worker.launch; }));
}

bool Workers::has_device_left(const Target& target) const {
  return target.devices.empty() || !pool_.healthy(target.devices).empty();
}

std::optional<ProblemSeen> Workers::obstacle_to(const Target& target) const {
  return has_device_left(target) ? programs_.change_of(target) : no_device_left();
}

bool Workers::has_devices_for(const Target& target, const Batch& batch) const {
  return pool_.healthy(target.devices).size() >= devices_wanted(target, batch);
}

std::vector<Device> Workers::devices_for(const Target& target, const Batch& batch) const {
  return pool_.choose(target.devices, devices_wanted(target, batch));
}

std::size_t Workers::slots_for(const Target& target, const Batch& batch) const {
  const Constraints& constraints = target.entry.constraints;
  if (batch.purpose == Purpose::list) return 1;
  return batch.runs_alone || constraints.is_serial ? workers_.size()
                                                   : std::min(constraints.processors, workers_.size());
}

bool Workers::is_locked_out(const Target& target) const {
  const Constraints& wanted = target.entry.constraints;
  const auto holds_a_lock = [&](const Worker& worker) {
    return worker.launch &&
           std::ranges::find_first_of(
               wanted.locks, worker.launch->request().target->entry.constraints.locks) != wanted.locks.end();
  };
  return std::ranges::any_of(workers_, holds_a_lock) ||
         (could_ever_get_resources(target) && !resources_.choose(wanted.resource_groups));
}

bool Workers::can_start(const Target& target, const Batch& batch) const {
  std::size_t slots = slots_for(target, batch);
  for (const Worker& worker : workers_) {
    if (worker.launch) slots += slots_for(*worker.launch->request().target, worker.launch->request().batch);
  }
  return slots <= workers_.size() && !is_stopping() && !is_locked_out(target) &&
         (target.devices.empty() || !devices_for(target, batch).empty());
}

ProcessStarted Workers::start(const Target& target, Batch batch, std::filesystem::path log) {
  const auto free = std::ranges::find_if(workers_, [](const Worker& worker) { return !worker.launch; });
  free->resources = resources_.choose(target.entry.constraints.resource_groups).value_or(ResourceShares());
  resources_.hold(free->resources);
  // A test that is told its resources picks its GPUs by their ids, which pinning would change.
  const std::vector<Device> devices =
      free->resources.empty() ? devices_for(target, batch) : std::vector<Device>();
  ProcessStarted started{.process = ++launched_,
                         .binary = batch.binary,
                         .purpose = std::string(name_of(batch.purpose)),
                         .worker = static_cast<std::uint32_t>(free - workers_.begin()),
                         .at_seconds = seconds(),
                         .tests = batch.tests};
  for (const Device& device : devices) started.devices.push_back(device.index);
  for (Worker& other : workers_) {
    if (!other.launch) continue;
    other.had_company = free->had_company = true;
    if (std::ranges::find_first_of(devices, other.launch->request().devices) != devices.end()) {
      other.shared_a_device = free->shared_a_device = true;
    }
  }
  programs_.note_launch(target);
  free->launch = std::make_unique<Launch>(loop_,
                                          LaunchRequest{&target, std::move(batch), launched_, std::move(log),
                                                        devices, resources_.variables_for(free->resources)},
                                          scratch_ / std::to_string(launched_), limits_);
  pool_.hold(devices);
  orphanage_.add_child(free->launch->id());
  return started;
}

bool Workers::attend(Worker& worker, bool& is_flooded) {
  if (worker.checkup) {
    if (!worker.checkup->attend(buffer_) && !is_stopping()) return false;
    worker.sick = worker.checkup->sick();
    for (const SickDevice& sick : worker.sick) pool_.give_up(sick.device);
    return true;
  }
  Launch& launch = *worker.launch;
  is_flooded = launch.attend(buffer_) || is_flooded;
  if (is_stopping()) launch.interrupt(loop_.signal_count() > 1);
  if (!launch.has_ended()) return false;
  worker.outcome = launch.finish(orphanage_);
  spdlog::debug("process {} {}", worker.outcome.process, describe(worker.outcome.ending));
  orphanage_.remove_child(launch.id());

  const LaunchRequest& request = launch.request();
  if (auto change = programs_.change_of(*request.target)) {
    worker.outcome.problems.insert(worker.outcome.problems.begin(), std::move(*change));
  }
  const bool has_listed =
      request.batch.purpose == Purpose::list &&
      (is_clean_exit(worker.outcome.ending) || std::filesystem::exists(framework_file_in(launch.folder())));
  if (request.devices.empty() || !request.target->gpu.checks_health || has_listed || is_stopping() ||
      !casts_doubt_on_devices(worker.outcome))
    return true;
  worker.checkup = std::make_unique<DeviceCheckup>(loop_, orphanage_, launch,
                                                   std::min(limits_.startup_seconds, longest_health_check));
  return false;
}

Workers::Finished Workers::release(Worker& worker) {
  resources_.release(worker.resources);
  pool_.release(worker.launch->request().devices);
  Finished finished = std::move(static_cast<Finished&>(worker));
  worker = {};
  return finished;
}

std::vector<Workers::Finished> Workers::wait() {
  std::vector<Finished> finished;
  const double until = seconds() + seconds_between_ticks;
  for (bool is_flooded = false; finished.empty() && seconds() < until;) {
    loop_.wait(is_flooded ? std::chrono::milliseconds(0) : pause_between_reads);
    is_flooded = false;
    is_out_of_time_ = limits_.run_seconds && seconds() > time_to_stop(*limits_.run_seconds);
    for (Worker& worker : workers_) {
      if (worker.launch && attend(worker, is_flooded)) finished.push_back(release(worker));
    }
  }
  // A test may be waiting for an orphan of its own to vanish.
  orphanage_.bury();
  return finished;
}

std::vector<Orphan> Workers::end_all() {
  for (Worker& worker : workers_) {
    if (!worker.launch) continue;
    orphanage_.remove_child(worker.launch->id());
    release(worker);
  }
  return orphanage_.end_all();
}

std::vector<Launch*> Workers::running() const {
  std::vector<Launch*> running;
  for (const Worker& worker : workers_) {
    if (worker.launch && !worker.checkup) running.push_back(worker.launch.get());
  }
  return running;
}

Progress Workers::progress() const {
  Progress progress{.seconds = seconds()};
  for (const Launch* launch : running()) progress.running.push_back(launch->activity());
  for (const Worker& worker : workers_) {
    if (worker.checkup) progress.running.push_back({"a GPU's health is being checked"});
  }
  return progress;
}

ProcessEnded Workers::record_of(const Launch& launch, const ProcessOutcome& outcome) const {
  return {.process = outcome.process,
          .at_seconds = seconds(),
          .startup_seconds = outcome.startup_seconds,
          .how = describe(outcome.ending),
          .suppression_hits = outcome.suppression_hits,
          .tests_handed_over = launch.tests_handed_over(),
          .has_reached_the_end = outcome.fixtures.has_reached_the_end};
}

}  // namespace sanrun
