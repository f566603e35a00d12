// timings.json, which every run writes and --timings reads.
#pragma once

#include <filesystem>

#include "journal/results.hpp"
#include "model/timings.hpp"

namespace sanrun {

void write_timings(const Results& results, const std::filesystem::path& path);

// From the file, or the result folder that holds it. A later file's time for a test replaces an earlier one.
// Throws UsageError.
void read_timings(const std::filesystem::path& path, Timings& timings);

}  // namespace sanrun
