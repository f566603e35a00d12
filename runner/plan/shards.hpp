// Which shard each selected test belongs to. Shards are disjoint, complete, and the same on every machine.
//
// Without timings a test's shard depends on its id alone, so adding a test moves no other. With them, shards
// take about equally long. Entries that depend on each other always share one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/entry.hpp"
#include "model/test.hpp"
#include "model/timings.hpp"

namespace sanrun {

// CTest runs an entry as one process, and a small one may count on that. It stays in one batch and shard.
bool stays_whole(const Entry& entry, std::size_t listed_tests);

struct ListedEntry {
  const Entry* entry = nullptr;
  std::string_view name;
  std::vector<TestCase>* tests = nullptr;
  bool is_whole = false;
};

struct ShardLoad {
  std::size_t tests = 0;
  double test_seconds = 0;
  double longest_seconds = 0;  // of what no two jobs can share
  double startup_seconds = 0;  // once for each of its binaries

  double seconds_with(std::size_t jobs) const;
};

struct ShardPlan {
  std::vector<std::vector<std::uint32_t>> shards;  // by entry and test, from 1
  std::vector<ShardLoad> loads;                    // with no times where there are no timings
  std::size_t tests = 0;
  std::size_t estimated_tests = 0;  // that the timings do not know
  // Equal for two runs exactly when they select the same tests, and when they split them alike.
  std::string list_digest;
  std::string split_digest;
};

ShardPlan plan_shards(const std::vector<ListedEntry>& listed, std::uint32_t shard_count,
                      const Timings* timings);

}  // namespace sanrun
