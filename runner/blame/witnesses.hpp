// A process that is cut off skips tear-downs, exit handlers and its last leak check, where its tests may have
// left a bug. These experiments run its finished tests again, to the end.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "blame/verdicts.hpp"

namespace sanrun {

// A run that `is_red_anyway` only settles each suspected leak, and sees each tear-down once.
std::vector<Experiment> witnesses_for(History history, const Verdicts& verdicts, bool is_red_anyway);

// By red test: how many repetitions it got through before one ended its process.
std::map<TestIndex, std::size_t> unwitnessed_repetitions(History history, const Verdicts& verdicts);
std::vector<Experiment> witnesses_of_repetitions(History history, const Verdicts& verdicts);

// After those: a process that suspected a leak outside tests, where no test lives to bring that place back.
std::optional<ProcessNumber> process_with_unprovable_leak(History history);

}  // namespace sanrun
