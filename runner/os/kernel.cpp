#include "os/kernel.hpp"

#include <fmt/core.h>
#include <grp.h>
#include <sched.h>
#include <sys/personality.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <fstream>
#include <thread>

#include "os/files.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr unsigned ptrace_capability = 19;

// Its number, if it has no name here.
std::string owning_group(const std::filesystem::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return {};
  const group* const entry = ::getgrgid(status.st_gid);
  return entry != nullptr ? entry->gr_name : std::to_string(status.st_gid);
}

// No limit is written "max" in v2 and "-1" in v1.
std::optional<unsigned> quota_of_group(const std::filesystem::path& group) {
  std::string text = kernel_text(group / "cpu.max");
  if (text.empty()) {
    text = kernel_text(group / "cpu.cfs_quota_us") + ' ' + kernel_text(group / "cpu.cfs_period_us");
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

std::error_code read_write_error(const std::filesystem::path& path) {
  return {::access(path.c_str(), R_OK | W_OK) == 0 ? 0 : errno, std::generic_category()};
}

std::string kernel_text(const std::filesystem::path& path) {
  constexpr std::size_t longest = std::size_t{4} << 20U;
  try {
    return std::string(trim(read_file(path, longest)));
  } catch (const std::system_error&) {
    return {};
  }
}

std::vector<std::filesystem::path> cgroups_of(std::string_view controller, const std::filesystem::path& mount,
                                              std::string_view membership) {
  std::vector<std::filesystem::path> groups;
  for (std::string_view line : split(membership, '\n')) {
    take_until(line, ':');
    const std::vector<std::string_view> controllers = split(take_until(line, ':'), ',');
    if (!controllers.empty() && std::ranges::count(controllers, controller) == 0) continue;
    groups.push_back(controllers.empty() ? mount : mount / controller);
    for (const std::string_view name : split(line, '/')) groups.push_back(groups.back() / name);
  }
  return groups;
}

std::optional<unsigned> cgroup_cpu_quota(const std::filesystem::path& mount, std::string_view membership) {
  std::optional<unsigned> tightest;
  for (const std::filesystem::path& group : cgroups_of("cpu", mount, membership)) {
    if (const auto quota = quota_of_group(group)) tightest = std::min(*quota, tightest.value_or(*quota));
  }
  return tightest;
}

unsigned usable_cpus() {
  const unsigned allowed = cpus_in_affinity_mask();
  const auto quota = cgroup_cpu_quota("/sys/fs/cgroup", kernel_text("/proc/self/cgroup"));
  return std::max(1U, std::min(allowed, quota.value_or(allowed)));
}

std::filesystem::path system_path(const Environment& environment, std::string_view path) {
  return absolute_path(value_of(environment, "SANRUN_SYSROOT").value_or("/")) / path;
}

std::string_view field_of(std::string_view lines, std::string_view key, char separator) {
  while (!lines.empty()) {
    std::string_view line = take_line(lines);
    if (take_until(line, separator) == key) return trim(line);
  }
  return {};
}

std::optional<Advice> denial_of(const std::filesystem::path& device_file) {
  const std::error_code error = read_write_error(device_file);
  if (!error) return std::nullopt;
  if (error != std::errc::permission_denied) {
    return Advice{fmt::format("{} cannot be opened ({})", device_file.string(), error.message()),
                  "give the container or the job that device"};
  }
  return Advice{"this user may not open " + device_file.string(),
                fmt::format("join its group (sudo usermod -aG {0} $USER, then log in again), or start the "
                            "container with --group-add {0}",
                            owning_group(device_file))};
}

bool kernel_has_symbol(const Environment& environment, std::string_view part) {
  std::ifstream symbols(system_path(environment, "proc/kallsyms"));
  for (std::string line; std::getline(symbols, line);) {
    if (contains(line, part)) return true;
  }
  return false;
}

KernelSettings kernel_settings(const Environment& environment) {
  const auto text_of = [&](std::string_view file) { return kernel_text(system_path(environment, file)); };
  const std::string status = text_of("proc/self/status");
  const auto capabilities = parse_integer<std::uint64_t>(field_of(status, "CapEff", ':'), 16).value_or(0);
  const auto persona = parse_integer<unsigned>(text_of("proc/self/personality"), 16).value_or(0);
  return {.overcommit_memory = parse_integer<unsigned>(text_of("proc/sys/vm/overcommit_memory")),
          .mmap_rnd_bits = parse_integer<unsigned>(text_of("proc/sys/vm/mmap_rnd_bits")),
          .ptrace_scope = parse_integer<unsigned>(text_of("proc/sys/kernel/yama/ptrace_scope")),
          .randomizes_addresses =
              text_of("proc/sys/kernel/randomize_va_space") != "0" && (persona & ADDR_NO_RANDOMIZE) == 0,
          .may_always_ptrace = ((capabilities >> ptrace_capability) & 1U) != 0,
          .is_traced = parse_integer<int>(field_of(status, "TracerPid", ':')).value_or(0) != 0};
}

}  // namespace sanrun
