// Decides which red tests, findings and problems do not gate.
#pragma once

#include "baseline/baseline.hpp"

namespace sanrun {

// Once the tests and the findings are settled. Also lists the known failures that pass.
// `baseline` is null for none.
void apply_excuses(Results& results, const BaselineIndex* baseline);

}  // namespace sanrun
