// Joins runs into one result, and adds a problem for whatever keeps that from being the whole.
#pragma once

#include <vector>

#include "journal/results.hpp"

namespace sanrun {

// `runs` are as RunFold gives them, in the journal's order. Each one's process numbers follow on from the
// highest of those before it.
Results merge_runs(const MergeStarted& merge, std::vector<Results> runs);

}  // namespace sanrun
