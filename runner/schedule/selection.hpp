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

// Leaves those that the entry asks for.
void keep_tests_of_entry(std::vector<TestCase>& tests, const Entry& entry);

// Leaves this shard's tests, each name once. Returns how many all shards have.
std::size_t select_tests(std::vector<TestCase>& tests, std::string_view binary_name,
                         const Selection& selection);

}  // namespace sanrun
