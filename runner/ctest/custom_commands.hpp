// The commands that CTestCustom.cmake has ctest run before and after the tests.
#pragma once

#include <vector>

#include "ctest/entries.hpp"
#include "ctest/project_files.hpp"

namespace sanrun {

// Adds them as a fixture that every entry requires, so that a rerun has them too.
void add_custom_commands(std::vector<Entry>& entries, const CtestCustom& custom, const CtestRequest& request);

}  // namespace sanrun
