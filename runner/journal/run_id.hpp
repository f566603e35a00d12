// The id by which a merge tells runs apart.
#pragma once

#include <string>

namespace sanrun {

// Unique. Ids sort by the time at which they were made.
std::string new_run_id();

}  // namespace sanrun
