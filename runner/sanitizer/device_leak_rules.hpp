// Applies `device-leak:` suppressions. No sanitizer runtime knows that kind, so sanrun matches it itself.
#pragma once

#include <vector>

#include "model/finding.hpp"
#include "model/suppression.hpp"

namespace sanrun {

// The first rule that matches the function, file or module of any frame. Null if none does, or if the
// finding is no device leak. A `leak:` rule never matches.
const SuppressionRule* device_leak_rule_for(const Finding& finding,
                                            const std::vector<SuppressionRule>& rules);

}  // namespace sanrun
