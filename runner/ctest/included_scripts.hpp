// The scripts that a project has ctest read, through TEST_INCLUDE_FILES.
#pragma once

#include <filesystem>
#include <optional>

namespace sanrun {

// The first whose own text has set(ENV{...}). CTest's list of the tests does not show what it sets.
std::optional<std::filesystem::path> included_script_that_sets_variables(const std::filesystem::path& folder);

}  // namespace sanrun
