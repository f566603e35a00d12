// How many processes one GPU gets. The number halves when a GPU refuses memory to one of them, and grows back
// by one with each process that ends without that.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "model/usage.hpp"

namespace sanrun {

class GpuSharing {
 public:
  GpuSharing() = default;
  // With a `host`, they are also no more than its CPUs and its memory bear.
  GpuSharing(std::size_t devices, std::size_t most_per_device, std::optional<HostRoom> host = {})
      : devices_(devices), most_(most_per_device), borne_by_gpu_(most_per_device), host_(host) {}

  std::size_t per_device() const;
  // Of `workers`, those that can be busy at once.
  std::size_t useful_among(std::size_t workers) const;

  bool watches_host() const { return host_.has_value(); }
  // Of the processes that have a GPU, a few times a second.
  void note_usage(std::span<const Usage> processes);
  void note_end(bool was_crowded, std::size_t processes_on_its_gpu, std::uint64_t peak_memory_bytes);

 private:
  std::size_t devices_ = 0;
  std::size_t most_ = 1;
  std::size_t borne_by_gpu_ = 1;
  std::optional<HostRoom> host_;
  std::optional<double> threads_a_process_;                  // that want a CPU, on average
  std::uint64_t bytes_a_process_ = std::uint64_t{1} << 30U;  // the most so far; ASan's quarantine fills late
};

// For a run that gave each GPU one process.
bool has_left_most_cpus_idle(double seconds, double cpu_seconds, std::size_t cpus, std::size_t devices);

}  // namespace sanrun
