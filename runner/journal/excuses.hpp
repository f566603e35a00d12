// Decides which red tests, findings and problems do not gate.
#pragma once

#include "journal/results.hpp"

namespace sanrun {

// Once the tests and the findings are settled. Also lists the known failures that pass.
void apply_excuses(Results& results);

}  // namespace sanrun
