// The GPU code in a .hip_fatbin section: Clang's offload bundles, plain or compressed, one after another.
#pragma once

#include <string_view>

#include "binary/offload_targets.hpp"

namespace sanrun {

// Reads only the bundles' tables, each of at most 64 KiB, and stops at the first that it cannot.
OffloadTargets targets_in_bundles(std::string_view section);

}  // namespace sanrun
