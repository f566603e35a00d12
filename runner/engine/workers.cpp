#include "engine/workers.hpp"

#include <algorithm>

#include "os/descendants.hpp"

namespace sanrun {
namespace {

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

std::size_t Workers::idle() const {
  return static_cast<std::size_t>(std::ranges::count(workers_, 0U, &Worker::process));
}

std::size_t Workers::useful_idle() const {
  const std::size_t busy = workers_.size() - idle();
  return std::max(useful(), busy + 1) - busy;
}

bool Workers::has_device_left(const Target& target) const {
  return target.devices.empty() || !pool_.healthy(target.devices).empty();
}

std::optional<ProblemSeen> Workers::obstacle_to(const Target& target) const {
  return has_device_left(target) ? launcher_->change_of(target) : no_device_left();
}

bool Workers::has_devices_for(const Target& target, const Batch& batch) const {
  return pool_.healthy(target.devices).size() >= devices_wanted(target, batch);
}

std::vector<Device> Workers::devices_for(const Target& target, const Batch& batch) const {
  return pool_.choose(target.devices, devices_wanted(target, batch), sharing_.per_device());
}

std::size_t Workers::slots_for(const Target& target, const Batch& batch) const {
  const Constraints& constraints = target.entry.constraints;
  if (batch.company == Company::none) return workers_.size();
  if (batch.purpose == Purpose::list) return 1;
  return constraints.is_serial ? workers_.size() : std::min(constraints.processors, workers_.size());
}

bool Workers::is_locked_out(const Target& target, const Batch& batch) const {
  const Constraints& wanted = target.entry.constraints;
  const auto is_in_the_way = [&](const Worker& worker) {
    if (worker.process == 0) return false;
    return (worker.target == &target && std::max(worker.company, batch.company) == Company::other_entries) ||
           std::ranges::find_first_of(wanted.locks, worker.target->entry.constraints.locks) !=
               wanted.locks.end();
  };
  return std::ranges::any_of(workers_, is_in_the_way) ||
         (could_ever_get_resources(target) && !resources_.choose(wanted.resource_groups));
}

bool Workers::can_start(const Target& target, const Batch& batch) const {
  std::size_t slots = slots_for(target, batch);
  for (const Worker& worker : workers_) slots += worker.slots;
  return slots <= workers_.size() && !launcher_->is_stopping() && !is_locked_out(target, batch) &&
         (target.devices.empty() || !devices_for(target, batch).empty());
}

ProcessStarted Workers::start(const Target& target, Batch batch, std::filesystem::path log) {
  Worker worker{
      .process = ++launched_,
      .target = &target,
      .company = batch.company,
      .slots = slots_for(target, batch),
      .resources = resources_.choose(target.entry.constraints.resource_groups).value_or(ResourceShares())};
  // A test that is told its resources picks its GPUs by their ids, which pinning would change.
  if (worker.resources.empty()) worker.devices = devices_for(target, batch);
  const auto free = std::ranges::find(workers_, 0U, &Worker::process);
  ProcessStarted started{.process = worker.process,
                         .binary = batch.binary,
                         .purpose = batch.purpose,
                         .worker = static_cast<std::uint32_t>(free - workers_.begin()),
                         .at_seconds = launcher_->seconds(),
                         .tests = batch.purpose == Purpose::naming ? std::vector<TestIndex>() : batch.tests};
  for (const Device& device : worker.devices) started.devices.push_back(device.index);
  launcher_->start({&target, std::move(batch), worker.process, std::move(log), worker.devices,
                    resources_.variables_for(worker.resources)});

  for (Worker& other : workers_) {
    if (other.process == 0) continue;
    for (Surroundings* both : {&worker.surroundings, &other.surroundings}) {
      both->had_company = true;
      both->had_own_entry |= other.target == &target;
    }
  }
  resources_.hold(worker.resources);
  pool_.hold(worker.devices);
  *free = std::move(worker);
  for (Worker& each : workers_) {
    for (const Device& device : each.devices)
      each.most_on_its_gpu = std::max(each.most_on_its_gpu, pool_.holders_of(device));
  }
  return started;
}

void Workers::release(Worker& worker) {
  resources_.release(worker.resources);
  pool_.release(worker.devices);
  worker = {};
}

void Workers::watch_running_processes() {
  constexpr double seconds_between_looks = 0.1;
  if (launcher_->seconds() < last_watched_ + seconds_between_looks) return;
  last_watched_ = launcher_->seconds();
  std::vector<Usage> usages;
  std::vector<ProcessNumber> crowded;
  for (const RunningProcess& process : launcher_->running()) {
    const Worker& worker = *std::ranges::find(workers_, process.request->process, &Worker::process);
    if (sharing_.watches_host() && !worker.devices.empty())
      usages.push_back(launcher_->usage_of(worker.process));
    if (process.lacks_gpu_memory && worker.most_on_its_gpu > 1) crowded.push_back(worker.process);
  }
  sharing_.note_usage(usages);
  // All that such a process gets done is done again, alone.
  for (const ProcessNumber process : crowded) launcher_->interrupt(process);
}

std::vector<EndedProcess> Workers::wait() {
  watch_running_processes();
  std::vector<EndedProcess> all = launcher_->wait();
  for (EndedProcess& ended : all) {
    Worker& worker = *std::ranges::find(workers_, ended.request.process, &Worker::process);
    Surroundings& surroundings = ended.outcome.surroundings = worker.surroundings;
    surroundings.shared_a_device = worker.most_on_its_gpu > 1;
    // Its neighbours may hold all the memory.
    if (surroundings.shared_a_device)
      std::erase_if(ended.sick, [](const SickDevice& one) { return one.is_full; });
    surroundings.had_sick_gpu = !ended.sick.empty();
    surroundings.was_crowded = surroundings.shared_a_device && ended.outcome.lacked_gpu_memory;
    if (!worker.devices.empty())
      sharing_.note_end(surroundings.was_crowded, worker.most_on_its_gpu, ended.peak_memory_bytes);
    for (const SickDevice& sick : ended.sick) pool_.give_up(sick.device);
    release(worker);
  }
  return all;
}

std::vector<Orphan> Workers::end_all() {
  for (Worker& worker : workers_) release(worker);
  return launcher_->end_all();
}

ProcessEnded Workers::record_of(const EndedProcess& ended) const {
  const ProcessOutcome& outcome = ended.outcome;
  return {.process = outcome.process,
          .at_seconds = launcher_->seconds(),
          .startup_seconds = outcome.startup_seconds,
          .how = describe(outcome.ending),
          .suppression_hits = outcome.suppression_hits,
          .tests_handed_over = ended.tests_handed_over,
          .peak_memory_bytes = ended.peak_memory_bytes};
}

}  // namespace sanrun
