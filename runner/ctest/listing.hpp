// Asks the ctest program what a build folder holds.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ctest/entries.hpp"
#include "ctest/json_files.hpp"
#include "ctest/project_files.hpp"

namespace sanrun {

// These throw UsageError or MachineError.

// All of them, whatever the request selects.
std::vector<CtestTest> list_ctest_tests(const CtestRequest& request, const CtestCustom& custom);

// What its `selecting_flags` select. ctest itself applies them, so they mean what they mean to it.
std::set<std::string> names_selected_by_ctest(const CtestRequest& request, const CtestCustom& custom);

// CTest's JSON leaves out the tests that its configuration lacks, though ctest fails them.
void require_a_known_configuration(const CtestRequest& request, const CtestCustom& custom,
                                   std::size_t tests_listed);

}  // namespace sanrun
