// How long the tests took under ctest, which keeps that in the build folder.
#pragma once

#include <filesystem>
#include <vector>

#include "model/entry.hpp"

namespace sanrun {

// Only the order of the work depends on it, so a record that is missing or damaged is no error.
void add_times_under_ctest(std::vector<Entry>& entries, const std::filesystem::path& folder);

}  // namespace sanrun
