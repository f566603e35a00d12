// Which of the listed tests this run takes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/entry.hpp"
#include "model/test.hpp"
#include "text/name_filter.hpp"

namespace sanrun {

struct Selection {
  NameFilter filter{""};
  std::optional<std::set<std::string, std::less<>>> names;
  std::uint32_t shard = 1;  // from 1
  std::uint32_t shard_count = 1;
};

// A test's shard depends on its id alone, so shards are disjoint, complete and the same on every machine,
// and adding a test moves no other.
std::uint32_t shard_of(std::string_view test_id, std::uint32_t shard_count);

// CTest runs an entry as one process, and a small one may count on that. It stays in one batch and shard.
bool stays_whole(const Entry& entry, std::size_t listed_tests);

struct ListedEntry {
  const Entry* entry = nullptr;
  std::string_view name;
  std::vector<TestCase>* tests = nullptr;
  bool is_whole = false;
};

// Leaves this shard's tests, each name once, with the fixtures that they need. Entries that depend on each
// other share a shard. Returns how many tests all shards have.
std::size_t select_tests(const std::vector<ListedEntry>& listed, const Selection& selection);

}  // namespace sanrun
