// A pass counts once a process has gone on from it through its tear-downs, exit handlers and last leak check.
// The green tests of a process that was cut off must do that together, as they may leave a bug between them.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "journal/results.hpp"

namespace sanrun {

// The tests that lack such a witness and are not red, ascending, by the process in which they passed.
using Unwitnessed = std::map<ProcessNumber, std::vector<TestIndex>>;

Unwitnessed unwitnessed_passes(const Results& results);

// Nothing if every pass has its witness.
std::optional<ProblemSeen> gap_in_witnesses(const Results& results);

}  // namespace sanrun
