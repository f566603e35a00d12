// Works out what follows from the tests' verdicts: counts, who is blamed, what gates, and warnings.
#pragma once

#include <optional>

#include "baseline/baseline.hpp"

namespace sanrun {

void conclude_results(Results& results, const std::optional<Baseline>& baseline);

}  // namespace sanrun
