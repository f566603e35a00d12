#include "os/cpus.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdint>
#include <thread>

#include "os/access.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

std::string kernel_file_or_nothing(const std::filesystem::path& path) {
  return kernel_text(path).value_or("");
}

// No limit is written "max" in v2 and "-1" in v1.
std::optional<unsigned> quota_of_group(const std::filesystem::path& group) {
  std::string text = kernel_file_or_nothing(group / "cpu.max");
  if (text.empty()) {
    text = kernel_file_or_nothing(group / "cpu.cfs_quota_us") + ' ' +
           kernel_file_or_nothing(group / "cpu.cfs_period_us");
  }
  std::string_view rest = text;
  const std::uint64_t quota = parse_integer<std::uint64_t>(take_until(rest, ' ')).value_or(0);
  const std::uint64_t period = parse_integer<std::uint64_t>(rest).value_or(0);
  if (quota == 0 || period == 0) return std::nullopt;
  return static_cast<unsigned>((quota + period - 1) / period);
}

unsigned cpus_in_affinity_mask() {
  cpu_set_t mask;
  if (::sched_getaffinity(0, sizeof mask, &mask) != 0) return std::thread::hardware_concurrency();
  return static_cast<unsigned>(CPU_COUNT(&mask));
}

}  // namespace

std::optional<unsigned> cgroup_cpu_quota(const std::filesystem::path& mount, std::string_view membership) {
  std::optional<unsigned> tightest;
  const auto consider = [&](const std::filesystem::path& group) {
    if (const auto quota = quota_of_group(group)) tightest = std::min(*quota, tightest.value_or(*quota));
  };
  for (std::string_view line : split(membership, '\n')) {
    take_until(line, ':');
    const std::vector<std::string_view> controllers = split(take_until(line, ':'), ',');
    if (!controllers.empty() && std::ranges::count(controllers, "cpu") == 0) continue;
    std::filesystem::path group = controllers.empty() ? mount : mount / "cpu";
    consider(group);
    for (const std::string_view name : split(line, '/')) consider(group /= name);
  }
  return tightest;
}

unsigned usable_cpus() {
  const unsigned allowed = cpus_in_affinity_mask();
  const auto quota = cgroup_cpu_quota("/sys/fs/cgroup", kernel_file_or_nothing("/proc/self/cgroup"));
  return std::max(1U, std::min(allowed, quota.value_or(allowed)));
}

}  // namespace sanrun
