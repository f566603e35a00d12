// Spreads pieces of work over shards so that the longest shard is short. Times are whole microseconds, and
// ties go by position, so every machine gets the same answer.
#pragma once

#include <cstdint>
#include <vector>

namespace sanrun {

using Microseconds = std::int64_t;

struct Piece {
  Microseconds time = 0;
  std::uint32_t group = 0;  // a shard pays once for the start-up of each group that it has a piece of
};

struct Balance {
  std::vector<std::uint32_t> shard_of_piece;  // from 0
  Microseconds longest = 0;
};

Balance balance_pieces(const std::vector<Piece>& pieces, const std::vector<Microseconds>& startups,
                       std::uint32_t shard_count);

}  // namespace sanrun
