// A leak can have another id in a rerun: the earlier run may have stopped before it had the whole stack, or
// be of a release that signed leaks otherwise.
#pragma once

#include <vector>

#include "journal/results.hpp"

namespace sanrun {

// The leaks of `later` that `earlier` had not, and that came about where `found` did.
std::vector<const Finding*> successors_of(const FindingResult& found, const Results& earlier,
                                          const Results& later);

}  // namespace sanrun
