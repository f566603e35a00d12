#include "plan/balance.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <set>

namespace sanrun {
namespace {

using ShardsByLoad = std::set<std::pair<Microseconds, std::uint32_t>>;

ShardsByLoad empty_shards(std::uint32_t count) {
  ShardsByLoad shards;
  for (std::uint32_t shard = 0; shard < count; ++shard) shards.emplace(0, shard);
  return shards;
}

// The longest piece first, each to the shard that then ends soonest.
Balance deal_longest_first(const std::vector<Piece>& pieces, const std::vector<Microseconds>& startups,
                           std::uint32_t shard_count) {
  std::vector<std::uint32_t> order(pieces.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t piece) { return std::pair(-pieces[piece].time, piece); });

  Balance balance{std::vector<std::uint32_t>(pieces.size())};
  ShardsByLoad shards = empty_shards(shard_count);
  std::set<std::pair<std::uint32_t, std::uint32_t>> started;  // group and shard
  for (const std::uint32_t index : order) {
    const Piece& piece = pieces[index];
    const Microseconds with_startup = shards.begin()->first + startups[piece.group];
    auto chosen = shards.begin();
    while (chosen != shards.end() && chosen->first <= with_startup &&
           !started.contains({piece.group, chosen->second}))
      ++chosen;
    if (chosen == shards.end() || chosen->first > with_startup) chosen = shards.begin();

    auto shard = shards.extract(chosen);
    balance.shard_of_piece[index] = shard.value().second;
    shard.value().first +=
        piece.time + (started.emplace(piece.group, shard.value().second).second ? startups[piece.group] : 0);
    shards.insert(std::move(shard));
  }
  balance.longest = shards.rbegin()->first;
  return balance;
}

struct PieceGroup {
  Microseconds startup = 0;
  Microseconds total = 0;
  std::vector<std::pair<Microseconds, std::uint32_t>> pieces;  // ascending
};

// Each group fills the emptiest shard before it goes on to the next, so it starts in few.
std::optional<Balance> pack_groups(const std::vector<PieceGroup>& groups, std::size_t piece_count,
                                   std::uint32_t shard_count, Microseconds capacity) {
  Balance balance{std::vector<std::uint32_t>(piece_count)};
  ShardsByLoad shards = empty_shards(shard_count);
  for (const PieceGroup& group : groups) {
    for (std::multimap<Microseconds, std::uint32_t> left(group.pieces.begin(), group.pieces.end());
         !left.empty();) {
      auto shard = shards.extract(shards.begin());
      Microseconds& load = shard.value().first;
      load += group.startup;
      if (load + left.rbegin()->first > capacity) return std::nullopt;
      for (auto next = left.upper_bound(capacity - load); next != left.begin();
           next = left.upper_bound(capacity - load)) {
        --next;
        load += next->first;
        balance.shard_of_piece[next->second] = shard.value().second;
        left.erase(next);
      }
      shards.insert(std::move(shard));
    }
  }
  balance.longest = shards.rbegin()->first;
  return balance;
}

std::vector<PieceGroup> groups_by_size(const std::vector<Piece>& pieces,
                                       const std::vector<Microseconds>& startups) {
  std::vector<PieceGroup> groups(startups.size());
  for (std::uint32_t index = 0; index < pieces.size(); ++index) {
    PieceGroup& group = groups[pieces[index].group];
    group.startup = startups[pieces[index].group];
    group.total += pieces[index].time;
    group.pieces.emplace_back(pieces[index].time, index);
  }
  std::erase_if(groups, [](const PieceGroup& group) { return group.pieces.empty(); });
  for (PieceGroup& group : groups) std::ranges::sort(group.pieces);
  std::ranges::sort(groups, {}, [](const PieceGroup& group) {
    return std::pair(-group.total - group.startup, group.pieces.front().second);
  });
  return groups;
}

}  // namespace

Balance balance_pieces(const std::vector<Piece>& pieces, const std::vector<Microseconds>& startups,
                       std::uint32_t shard_count) {
  // Dealing mixes long and short tests, which forgives wrong estimates. Packing must be clearly better.
  Balance best = deal_longest_first(pieces, startups, shard_count);
  const std::vector<PieceGroup> groups = groups_by_size(pieces, startups);
  Microseconds too_small = 0;
  for (const PieceGroup& group : groups) too_small += group.total + group.startup;
  too_small /= shard_count;
  for (Microseconds enough = best.longest - (best.longest / 100); enough - too_small > enough / 500;) {
    const Microseconds capacity = too_small + ((enough - too_small + 1) / 2);
    if (auto packed = pack_groups(groups, pieces.size(), shard_count, capacity)) {
      best = std::move(*packed);
      enough = best.longest - 1;
    } else {
      too_small = capacity;
    }
  }
  return best;
}

}  // namespace sanrun
