// Turns CTest's tests into entries. Those that each run one test of a binary, and are alike in all
// else, become one entry, whose tests can then share a process.
#pragma once

#include <vector>

#include "ctest/json_files.hpp"
#include "model/environment.hpp"

namespace sanrun {

// Takes every test, so that an entry's name does not depend on which of them are selected.
std::vector<Entry> fold_ctest_tests(std::vector<CtestTest> tests, const std::vector<bool>& selected,
                                    const Environment& variables);

// Keeps only those of its folded tests that have one of these names in CTest. False if there are none, and
// the entry is then unchanged.
bool narrow_to_ctest_names(Entry& entry, const std::vector<std::string>& names);

}  // namespace sanrun
