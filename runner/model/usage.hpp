// What the host has to give, and what a process takes of it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sanrun {

struct HostRoom {
  std::size_t cpus = 1;
  std::uint64_t memory_bytes = 0;
};

struct Usage {
  std::size_t runnable_threads = 0;  // unlike CPU time, this still grows once the CPUs are full
  std::uint64_t resident_bytes = 0;
};

}  // namespace sanrun
