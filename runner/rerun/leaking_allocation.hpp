// Finds which allocation a leak is, so that a debugger can stop there. The leak check cannot run under a
// debugger, so a run without one looks first.
#pragma once

#include <optional>

#include "rerun/script.hpp"

namespace sanrun {

// Empty if the leak does not show again, or the runtime offers no hook on allocations.
std::optional<Allocation> find_leaking_allocation(const ScriptWriter& writer, const BareRun& run);

}  // namespace sanrun
