// What sanrun and its two small checking programs agree on. They need only libc.
#pragma once

namespace sanrun {

namespace health_exit {
inline constexpr int healthy = 0;
inline constexpr int sick = 1;  // like any other ending
inline constexpr int out_of_memory = 2;
inline constexpr int no_runtime = 69;  // it could not be loaded, so nothing is known about the device
}  // namespace health_exit

namespace canary {
inline constexpr unsigned bytes = 7331;  // of its one leak, by which its report is known
inline constexpr const char* function = "sanrun_canary_leak";
inline constexpr const char* variable = "SANRUN_CANARY";  // wakes it, and holds LD_PRELOAD for children
}  // namespace canary

}  // namespace sanrun
