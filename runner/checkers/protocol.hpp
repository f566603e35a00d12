// What sanrun and its two small checking programs agree on. They need only libc.
#pragma once

namespace sanrun {

namespace health_exit {
inline constexpr int healthy = 0;
inline constexpr int sick = 1;         // like any other ending
inline constexpr int no_runtime = 69;  // it could not be loaded, so nothing is known about the device
}  // namespace health_exit

// The size of the canary's one leak, by which its report is known.
inline constexpr unsigned canary_bytes = 7331;
inline constexpr const char* canary_variable = "SANRUN_CANARY";

}  // namespace sanrun
