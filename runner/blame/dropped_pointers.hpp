// One test allocated some memory, which leaks only when later tests run. This looks for the one that drops
// the pointer. A test is blamed only if leak checks on both sides of it show that, so never for a tear-down's
// doing.
#pragma once

#include <optional>

#include "blame/verdicts.hpp"

namespace sanrun {

// The next trial of the first search that is not over.
std::optional<Experiment> search_for_dropper(History history, const Verdicts& verdicts);

}  // namespace sanrun
