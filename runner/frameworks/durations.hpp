// A framework times a test by a clock that the test may have set or replaced.
#pragma once

namespace sanrun {

// 0 for a time that no test takes.
constexpr double plausible_seconds(double seconds) {
  constexpr double hundred_days = 100.0 * 24 * 60 * 60;
  return seconds > 0 && seconds < hundred_days ? seconds : 0;
}

}  // namespace sanrun
