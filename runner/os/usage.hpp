// Reads how much of the host is free, and how much processes take.
#pragma once

#include "model/environment.hpp"
#include "model/usage.hpp"

namespace sanrun {

// Within this process's cgroup, as of now.
HostRoom room_on_host(const Environment& environment);

// Without its children. Nothing once it has ended.
Usage usage_of_process(int process);

// Of all the children that have ended.
double cpu_seconds_of_children();

}  // namespace sanrun
