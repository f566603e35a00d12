#include "launch/system_launcher.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "os/usage.hpp"

namespace sanrun {
namespace {

constexpr double seconds_between_ticks = 0.1;
constexpr double longest_health_check = 60;
constexpr std::chrono::milliseconds pause_between_reads{5};
constexpr std::size_t read_size = std::size_t{1} << 20U;

const Stopwatch since_sanrun_started;

// Leaves time to end the processes and write the reports.
double time_to_stop(double run_seconds) {
  return run_seconds - std::clamp(run_seconds / 10, std::min(run_seconds / 2, 3.0), 20.0);
}

bool is_listing(const Launch& launch) { return launch.request().batch.purpose == Purpose::list; }

}  // namespace

SystemLauncher::SystemLauncher(TimeLimits limits, std::filesystem::path scratch, LiveView view)
    : limits_(limits), scratch_(std::move(scratch)), view_(std::move(view)), buffer_(read_size) {}

void SystemLauncher::start(LaunchRequest request) {
  const ProcessNumber number = request.process;
  programs_.note_launch(*request.target);
  auto launch = std::make_unique<Launch>(loop_, std::move(request), scratch_ / std::to_string(number),
                                         limits_, tmpdir_of_run_);
  reaper_.add_child(launch->id());
  processes_[number].launch = std::move(launch);
}

bool SystemLauncher::attend(Process& process, bool& is_flooded) {
  if (process.checkup) return process.checkup->attend(buffer_) || is_stopping();
  Launch& launch = *process.launch;
  is_flooded = launch.attend(buffer_) || is_flooded;
  if (is_stopping()) launch.interrupt(loop_.signal_count() > 1);
  if (!launch.has_ended()) return false;
  ProcessOutcome& outcome = process.outcome = launch.finish(reaper_);
  spdlog::debug("process {} {}", outcome.process, describe(outcome.ending));
  reaper_.remove_child(launch.id());

  const LaunchRequest& request = launch.request();
  if (auto change = programs_.change_of(*request.target))
    outcome.problems.insert(outcome.problems.begin(), std::move(*change));
  const bool has_listed = is_listing(launch) && (is_clean_exit(outcome.ending) ||
                                                 std::filesystem::exists(framework_file_in(launch.folder())));
  if (request.devices.empty() || !request.target->gpu.checks_health || has_listed || is_stopping() ||
      !casts_doubt_on_devices(outcome))
    return true;
  process.checkup = std::make_unique<DeviceCheckup>(loop_, reaper_, launch,
                                                    std::min(limits_.startup_seconds, longest_health_check));
  return false;
}

EndedProcess SystemLauncher::conclude(Process process) {
  const Launch& launch = *process.launch;
  EndedProcess ended{.request = launch.request(),
                     .outcome = std::move(process.outcome),
                     .tests_handed_over = launch.tests_handed_over()};
  ended.peak_memory_bytes = launch.peak_memory_bytes();
  ended.outcome.has_strayed = launch.has_strayed();
  if (process.checkup) ended.sick = process.checkup->sick();
  if (is_listing(launch)) {
    ended.listing = std::move(process.launch);
  } else {
    view_.has_ended(launch);
    if (launch.has_left_servers()) servers_.keep(std::move(process.launch));
  }
  return ended;
}

std::vector<EndedProcess> SystemLauncher::wait() {
  std::vector<EndedProcess> ended;
  const double until = seconds() + seconds_between_ticks;
  for (bool is_flooded = false; ended.empty() && seconds() < until;) {
    loop_.wait(is_flooded ? std::chrono::milliseconds(0) : pause_between_reads);
    is_flooded = false;
    servers_.discard_output(buffer_);
    is_out_of_time_ = limits_.run_seconds && seconds() > time_to_stop(*limits_.run_seconds);
    for (auto next = processes_.begin(); next != processes_.end();) {
      const auto process = next++;
      if (attend(process->second, is_flooded))
        ended.push_back(conclude(std::move(processes_.extract(process).mapped())));
    }
  }
  // A test may be waiting for an orphan of its own to vanish.
  reaper_.reap();
  return ended;
}

std::vector<Orphan> SystemLauncher::end_all() {
  for (const auto& [number, process] : processes_) reaper_.remove_child(process.launch->id());
  processes_.clear();
  servers_.clear();
  return reaper_.end_all();
}

std::vector<RunningProcess> SystemLauncher::running() const {
  std::vector<RunningProcess> running;
  for (const auto& [number, process] : processes_) {
    if (process.checkup || process.launch->has_strayed()) continue;
    const Timeline& timeline = process.launch->observer().timeline();
    running.push_back({&process.launch->request(), &timeline.outcome(), timeline.finished_runs(),
                       timeline.red_runs(), process.launch->pace(),
                       process.launch->observer().lacks_gpu_memory()});
  }
  return running;
}

Usage SystemLauncher::usage_of(ProcessNumber process) const {
  Launch& launch = *processes_.at(process).launch;
  const ProbeState& probe = launch.observer().probe();
  return usage_of_process(probe.works ? probe.process_id : launch.id());
}

double SystemLauncher::seconds() const { return since_sanrun_started.seconds(); }

Progress SystemLauncher::progress() {
  Progress progress{.seconds = seconds()};
  for (const auto& [number, process] : processes_) {
    Launch& launch = *process.launch;
    progress.running.push_back(process.checkup ? Progress::Running{"a GPU's health is being checked"}
                                               : launch.activity());
    if (process.checkup || is_listing(launch)) continue;
    launch.observer().tend_files();
    view_.watch(launch);
  }
  view_.tell(progress);
  return progress;
}

}  // namespace sanrun
