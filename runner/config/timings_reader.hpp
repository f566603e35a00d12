// Reads the timings.json of an earlier run, for --timings.
#pragma once

#include <filesystem>

#include "model/timings.hpp"

namespace sanrun {

// A later file's time for a test replaces an earlier one. Throws UsageError.
void read_timings(const std::filesystem::path& file, Timings& timings);

}  // namespace sanrun
