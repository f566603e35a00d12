// The experiments that would give a test its result, clear a red one, or show what makes it red.
#pragma once

#include <vector>

#include "blame/verdicts.hpp"
#include "model/policy.hpp"

namespace sanrun {

// The most telling come first. Some may have been launched before. `verdicts` are those of `history`.
std::vector<Experiment> rechecks_for(History history, const Verdicts& verdicts, const Policy& policy);

}  // namespace sanrun
