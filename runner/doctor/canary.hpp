// Proof that a leak would be found and named: a preloaded library leaks one block, and its report must come.
#pragma once

#include "doctor/checkup.hpp"

namespace sanrun {

// With the binary's own runtime, options and suppressions, while it lists its tests.
void check_canary(const CheckupRequest& request, const Target& target, const TellCheck& tell);

// With no binary to ask: an installed ASan runtime, preloaded into `true`.
void check_system_runtime(const CheckupRequest& request, const Suppressions& suppressions,
                          const TellCheck& tell);

}  // namespace sanrun
