// A [[test]]'s table `cases`, which opens a program with no known framework into its cases.
#pragma once

#include <optional>
#include <vector>

#include "model/entry.hpp"
#include "suite/suite.hpp"
#include "suite/toml_table.hpp"

namespace sanrun {

// `test` is the [[test]]. Throws UsageError.
std::optional<SuiteCases> cases_in(const TomlTable& test);

// Gives the rules to the entries that they are for, and adds an entry for each set of unlisted cases.
void open_into_cases(std::vector<Entry>& entries, const SuiteCases& cases);

}  // namespace sanrun
