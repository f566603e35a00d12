// Checks one run's verdicts against what its processes were seen to do. It shares no code with blame, so a
// fault there ends as a problem here.
#pragma once

#include <vector>

#include "journal/results.hpp"

namespace sanrun {

// A problem for each binary and kind of gap: a trouble that nothing accounts for, a cleared attempt whose
// cause does not hold, or a verdict that no attempt bears out. `run` is as RunFold gives it.
std::vector<ProblemSeen> gaps_in_accounts(const Results& run);

}  // namespace sanrun
