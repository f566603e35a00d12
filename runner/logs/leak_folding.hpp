// One lost pointer leaks all that its object holds, and LeakSanitizer reports each of those stacks. This
// leaves one report for each stack that allocated a lost object, with the rest folded under it.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "logs/report_parser.hpp"

namespace sanrun {

using LeakPointers = std::vector<std::pair<std::uint64_t, std::uint64_t>>;  // the holder's address first

// Without the pointers between the leaked objects, it folds only what one call has allocated together.
void fold_leaks(ParsedLog& log, std::optional<LeakPointers> pointers = std::nullopt);

// Adds to the finding's size and parts.
void add_held_leak(Finding& holder, const LeakPart& held);

}  // namespace sanrun
