#include "os/usage.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <limits>

#include "os/descendants.hpp"
#include "os/kernel.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::uint64_t no_limit = std::numeric_limits<std::uint64_t>::max();

// As in "MemAvailable:  1024 kB".
std::optional<std::uint64_t> bytes_in_field(std::string_view lines, std::string_view key) {
  std::string_view value = field_of(lines, key, ':');
  const auto kibibytes = parse_integer<std::uint64_t>(take_until(value, ' '));
  return kibibytes ? std::optional(*kibibytes << 10U) : std::nullopt;
}

}  // namespace

HostRoom room_on_host(const Environment& environment) {
  std::uint64_t bytes = bytes_in_field(kernel_text(system_path(environment, "proc/meminfo")), "MemAvailable")
                            .value_or(no_limit);
  for (const std::filesystem::path& group :
       cgroups_of("memory", "/sys/fs/cgroup", kernel_text("/proc/self/cgroup"))) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"})
      bytes = std::min(bytes, parse_integer<std::uint64_t>(kernel_text(group / file)).value_or(no_limit));
  }
  return {usable_cpus(), bytes};
}

Usage usage_of_process(int process) {
  Usage usage{.resident_bytes =
                  bytes_in_field(kernel_text(fmt::format("/proc/{}/status", process)), "VmRSS").value_or(0)};
  for (const int thread : threads_of(process)) {
    // The state follows the name, which may hold any character.
    const std::string facts = kernel_text(fmt::format("/proc/{}/task/{}/stat", process, thread));
    if (std::string_view(facts).substr(facts.rfind(')') + 1).starts_with(" R")) ++usage.runnable_threads;
  }
  return usage;
}

double cpu_seconds_of_children() {
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec);
}

}  // namespace sanrun
