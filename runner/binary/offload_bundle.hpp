// The GPU code in a .hip_fatbin section: Clang's offload bundles, one after another.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace sanrun {

// Target ids such as "gfx90a:xnack+". Reading stops at anything but an uncompressed bundle.
std::set<std::string> offload_targets(std::string_view section);

}  // namespace sanrun
