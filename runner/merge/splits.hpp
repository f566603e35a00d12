// Sorts the runs of a merge into splits: the shards that were cut from one list of tests in one way, for one
// suite and GPU. Says what keeps a split from being whole.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "journal/results.hpp"

namespace sanrun {

struct Split {
  std::vector<std::size_t> shards;   // the first run of each shard that is there, by shard
  std::vector<std::size_t> repeats;  // later runs and reruns, by time
};

// Runs are named by their positions in `runs`.
std::vector<Split> splits_of(const std::vector<Results>& runs);

// "shard 2/4 of suite gemm on gfx90a".
std::string name_shard(const RunStarted& run);
// Missing shards, or shards that do not belong with those of an earlier split.
std::optional<ProblemSeen> fault_of(const Split& split, const std::vector<Split>& all,
                                    const std::vector<Results>& runs);

}  // namespace sanrun
