#include "engine/gpu_sharing.hpp"

#include <algorithm>
#include <cmath>

namespace sanrun {

std::size_t GpuSharing::per_device() const {
  if (!host_ || devices_ == 0) return borne_by_gpu_;
  constexpr double usable_share_of_memory = 0.8;
  constexpr double fewest_threads = 0.01;
  const double by_cpus =
      static_cast<double>(host_->cpus) / std::max(threads_a_process_.value_or(0), fewest_threads);
  const double by_memory = usable_share_of_memory * static_cast<double>(host_->memory_bytes) /
                           static_cast<double>(bytes_a_process_);
  const double processes = std::min(std::round(by_cpus), std::floor(by_memory));
  return std::clamp<std::size_t>(static_cast<std::size_t>(processes) / devices_, 1, borne_by_gpu_);
}

std::size_t GpuSharing::useful_among(std::size_t workers) const {
  return per_device() < most_ ? std::clamp<std::size_t>(devices_ * per_device(), 1, workers) : workers;
}

void GpuSharing::note_usage(std::span<const Usage> processes) {
  constexpr double weight_of_a_sample = 0.05;
  if (processes.empty()) return;
  double threads = 0;
  for (const Usage& process : processes) {
    threads += static_cast<double>(process.runnable_threads) / static_cast<double>(processes.size());
    bytes_a_process_ = std::max(bytes_a_process_, process.resident_bytes);
  }
  threads_a_process_ =
      std::lerp(threads_a_process_.value_or(std::min(threads, 1.0)), threads, weight_of_a_sample);
}

void GpuSharing::note_end(bool was_crowded, std::size_t processes_on_its_gpu,
                          std::uint64_t peak_memory_bytes) {
  bytes_a_process_ = std::max(bytes_a_process_, peak_memory_bytes);
  borne_by_gpu_ = was_crowded ? std::clamp<std::size_t>(processes_on_its_gpu / 2, 1, borne_by_gpu_)
                              : std::min(borne_by_gpu_ + 1, most_);
}

bool has_left_most_cpus_idle(double seconds, double cpu_seconds, std::size_t cpus, std::size_t devices) {
  constexpr double long_run_seconds = 30;
  return devices > 0 && cpus >= 2 * devices && seconds >= long_run_seconds &&
         cpu_seconds < seconds * static_cast<double>(cpus) / 2;
}

}  // namespace sanrun
