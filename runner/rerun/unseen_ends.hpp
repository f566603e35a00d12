// A pass is final before its suite's tear-down has been judged, so a run that is cut off can lose the latter.
#pragma once

#include <map>
#include <vector>

#include "journal/results.hpp"

namespace sanrun {

// One green test of each suite that ran in no process that reached its end.
std::map<BinaryIndex, std::vector<TestIndex>> tests_with_unseen_ends(const Results& results);

}  // namespace sanrun
