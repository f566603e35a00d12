// What the kernel tells under /sys, /dev and /proc: CPUs, its settings, and who may open a device.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "model/advice.hpp"
#include "model/environment.hpp"

namespace sanrun {

// Why the file could not be opened to read and write, asked without opening it: opening a GPU's file can take
// seconds. A device that the cgroup denies gives EPERM.
std::error_code read_write_error(const std::filesystem::path& path);

// The text of a small file of the kernel's, trimmed. Empty if it is missing or denied.
std::string kernel_text(const std::filesystem::path& path);

// The smaller of the affinity mask and the cgroup's quota, and at least 1. In a container that is far fewer
// than the machine has.
unsigned usable_cpus();

// The folders of the groups in `membership` (the text of /proc/self/cgroup) and of their parents, for cgroup
// v1 and v2.
std::vector<std::filesystem::path> cgroups_of(std::string_view controller, const std::filesystem::path& mount,
                                              std::string_view membership);
// The tightest among them, rounded up.
std::optional<unsigned> cgroup_cpu_quota(const std::filesystem::path& mount, std::string_view membership);

// `path` has no leading slash: "dev/kfd". SANRUN_SYSROOT moves the root.
std::filesystem::path system_path(const Environment& environment, std::string_view path);

// The value of `key` among lines of "key<separator>value", or nothing.
std::string_view field_of(std::string_view lines, std::string_view key, char separator);

// Whether the name of one of the kernel's symbols holds `part`.
bool kernel_has_symbol(const Environment& environment, std::string_view part);

// Why an existing device file cannot be opened, unless it can.
std::optional<Advice> denial_of(const std::filesystem::path& device_file);

// Those that can break a sanitizer. Each is empty where it cannot be read.
struct KernelSettings {
  std::optional<unsigned> overcommit_memory;
  std::optional<unsigned> mmap_rnd_bits;
  std::optional<unsigned> ptrace_scope;
  bool randomizes_addresses = true;
  bool may_always_ptrace = false;  // this process has CAP_SYS_PTRACE
  bool is_traced = false;
};
KernelSettings kernel_settings(const Environment& environment);

}  // namespace sanrun
