// How many CPUs this process may keep busy. In a container that is far fewer than the machine has.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace sanrun {

// The smaller of the affinity mask and the cgroup's quota; at least 1.
unsigned usable_cpus();

// The tightest quota, rounded up, of the groups in `membership` (the text of /proc/self/cgroup) and their
// parents. Reads cgroup v1 and v2.
std::optional<unsigned> cgroup_cpu_quota(const std::filesystem::path& mount, std::string_view membership);

}  // namespace sanrun
