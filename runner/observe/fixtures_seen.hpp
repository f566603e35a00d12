// Which set-ups and tear-downs a process has seen to their end, and which tests would bring back the others.
#pragma once

#include <cstddef>
#include <set>

#include "model/outcome.hpp"
#include "observe/timeline.hpp"

namespace sanrun {

// `leaking_phases`: those outside tests in which its latest check saw a leak that it could not prove.
FixturesSeen fixtures_seen_in(const Timeline& timeline, std::size_t tests_in_batch,
                              const std::set<std::size_t>& leaking_phases);

}  // namespace sanrun
