#include "plan/shards.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "plan/balance.hpp"
#include "plan/fixtures.hpp"
#include "text/hash.hpp"

namespace sanrun {
namespace {

constexpr double seconds_of_unknown_test = 0.01;
// Frameworks count whole milliseconds, and no test is free.
constexpr Microseconds cost_of_any_test = 100;

Microseconds microseconds_in(double seconds) { return std::llround(seconds * 1e6); }
double seconds_in(Microseconds time) { return static_cast<double>(time) / 1e6; }

class Estimates {
 public:
  explicit Estimates(const Timings* timings) : timings_(timings) {
    if (timings == nullptr) return;
    Microseconds all = 0;
    Microseconds count = 0;
    for (const auto& [name, binary] : *timings) {
      Microseconds sum = 0;
      for (const auto& [test, seconds] : binary.test_seconds) sum += microseconds_in(seconds);
      const auto tests = static_cast<Microseconds>(binary.test_seconds.size());
      if (tests > 0) means_[name] = sum / tests;
      all += sum;
      count += tests;
      mean_startup_ += microseconds_in(binary.startup_seconds) / static_cast<Microseconds>(timings->size());
    }
    if (count > 0) mean_ = all / count;
  }

  Microseconds startup_of(std::string_view binary) const {
    if (timings_ == nullptr) return 0;
    const auto known = timings_->find(binary);
    return known == timings_->end() ? mean_startup_ : microseconds_in(known->second.startup_seconds);
  }

  Microseconds of(std::string_view binary, const TestCase& test) {
    if (timings_ == nullptr) return 0;
    if (const auto known = timings_->find(binary); known != timings_->end()) {
      const auto time = known->second.test_seconds.find(test.name);
      if (time != known->second.test_seconds.end()) return cost_of_any_test + microseconds_in(time->second);
    }
    ++guesses_;
    const auto mean = means_.find(binary);
    return cost_of_any_test + (mean == means_.end() ? mean_ : mean->second);
  }

  std::size_t guesses() const { return guesses_; }

 private:
  const Timings* timings_;
  std::map<std::string_view, Microseconds> means_;
  Microseconds mean_ = microseconds_in(seconds_of_unknown_test);
  Microseconds mean_startup_ = 0;
  std::size_t guesses_ = 0;
};

// A piece is one test, or all the tests of a family. A group is a family, which is mostly one entry.
struct Pieces {
  std::vector<Piece> pieces;
  std::vector<std::uint64_t> hashes;
  std::vector<Microseconds> startups;
  std::vector<std::vector<std::uint32_t>> of_test;  // by entry
};

Pieces cut_into_pieces(const std::vector<ListedEntry>& listed, Estimates& estimates) {
  EntryList entries;
  for (const ListedEntry& one : listed) entries.push_back(one.entry);
  const std::vector<std::size_t> families = families_of(entries);
  std::vector<std::size_t> family_sizes(listed.size());
  for (const std::size_t family : families) ++family_sizes[family];

  Pieces cut{.startups = std::vector<Microseconds>(listed.size()),
             .of_test = {listed.size(), std::vector<std::uint32_t>()}};
  std::map<std::uint32_t, std::uint32_t> piece_of_family;
  for (std::size_t index = 0; index < listed.size(); ++index) {
    const ListedEntry& one = listed[index];
    const auto family = static_cast<std::uint32_t>(families[index]);
    const bool is_whole = one.is_whole || family_sizes[family] > 1;
    if (!one.tests->empty()) cut.startups[family] += estimates.startup_of(one.name);
    for (const TestCase& test : *one.tests) {
      auto piece = static_cast<std::uint32_t>(cut.pieces.size());
      if (is_whole) piece = piece_of_family.try_emplace(family, piece).first->second;
      if (piece == cut.pieces.size()) {
        cut.pieces.push_back({.group = family});
        cut.hashes.push_back(is_whole ? stable_hash(listed[family].name)
                                      : stable_hash(test_id(one.name, test.name)));
      }
      cut.pieces[piece].time += estimates.of(one.name, test);
      cut.of_test[index].push_back(piece);
    }
  }
  return cut;
}

std::vector<std::uint32_t> shards_of_pieces(const Pieces& cut, std::uint32_t shard_count, bool has_timings) {
  std::vector<std::uint32_t> shards(cut.pieces.size());
  if (!has_timings || shard_count == 1) {
    std::ranges::transform(cut.hashes, shards.begin(), [&](std::uint64_t hash) {
      return static_cast<std::uint32_t>(hash % shard_count);
    });
    return shards;
  }
  // In the order of their hashes, so that neither a listing's order nor the command's changes the split.
  std::vector<std::uint32_t> order(cut.pieces.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t piece) { return cut.hashes[piece]; });
  std::vector<Piece> pieces(order.size());
  std::ranges::transform(order, pieces.begin(), [&](std::uint32_t piece) { return cut.pieces[piece]; });
  const Balance balance = balance_pieces(pieces, cut.startups, shard_count);
  for (std::size_t position = 0; position < order.size(); ++position)
    shards[order[position]] = balance.shard_of_piece[position];
  return shards;
}

}  // namespace

bool stays_whole(const Entry& entry, std::size_t listed_tests) {
  constexpr std::size_t most_tests = 100;
  return entry.is_one_ctest_test && entry.framework != Framework::cases && listed_tests <= most_tests;
}

double ShardLoad::seconds_with(std::size_t jobs) const {
  return startup_seconds + std::max(longest_seconds, test_seconds / static_cast<double>(jobs));
}

ShardPlan plan_shards(const std::vector<ListedEntry>& listed, std::uint32_t shard_count,
                      const Timings* timings) {
  Estimates estimates(timings);
  const Pieces cut = cut_into_pieces(listed, estimates);
  const std::vector<std::uint32_t> shards = shards_of_pieces(cut, shard_count, timings != nullptr);

  ShardPlan plan{.loads = std::vector<ShardLoad>(shard_count), .estimated_tests = estimates.guesses()};
  std::set<std::pair<std::uint32_t, std::uint32_t>> started;
  for (std::size_t index = 0; timings != nullptr && index < cut.pieces.size(); ++index) {
    const Piece& piece = cut.pieces[index];
    ShardLoad& load = plan.loads[shards[index]];
    load.test_seconds += seconds_in(piece.time);
    load.longest_seconds = std::max(load.longest_seconds, seconds_in(piece.time));
    if (started.emplace(piece.group, shards[index]).second)
      load.startup_seconds += seconds_in(cut.startups[piece.group]);
  }
  std::uint64_t list_digest = 0;
  std::uint64_t split_digest = shard_count;
  for (std::size_t entry = 0; entry < listed.size(); ++entry) {
    std::vector<std::uint32_t>& of_entry = plan.shards.emplace_back();
    for (std::size_t test = 0; test < cut.of_test[entry].size(); ++test) {
      const std::uint32_t shard = shards[cut.of_test[entry][test]];
      const std::uint64_t hash = stable_hash(test_id(listed[entry].name, (*listed[entry].tests)[test].name));
      of_entry.push_back(shard + 1);
      ++plan.loads[shard].tests;
      ++plan.tests;
      list_digest += hash;
      split_digest += hash * ((2 * shard) + 1);
    }
  }
  plan.list_digest = fmt::format("{:016x}", list_digest);
  plan.split_digest = fmt::format("{:016x}", split_digest);
  return plan;
}

}  // namespace sanrun
