// The parts of a merged result that do not depend on its tests.
#pragma once

#include <vector>

#include "merge/splits.hpp"

namespace sanrun {

// The runs and what they have in common, suppression hits, warnings, and the folders that were not read.
Results outline_of_merge(const MergeStarted& merge, const std::vector<Results>& runs,
                         const std::vector<Split>& splits);

// Gives a prefix to binaries of one name that several splits have on one GPU.
void make_ids_unique(Results& merged);

}  // namespace sanrun
