// Which of the listed tests this run takes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "plan/shards.hpp"
#include "text/name_filter.hpp"

namespace sanrun {

struct Selection {
  NameFilter filter{""};
  std::optional<std::set<std::string, std::less<>>> names;  // or ids
  std::uint32_t shard = 1;                                  // from 1
  std::uint32_t shard_count = 1;
  std::optional<Timings> timings;
  std::vector<std::string> patterns;  // of --test
  bool has_every_listing = true;      // else a pattern may match nothing
};

// Adds the times that tests had as programs of their own, or as parts of one.
void add_former_timings(const std::vector<ListedEntry>& listed, Timings& timings);

// Leaves this shard's tests, each name once, with the fixtures that they need. Returns the plan of all
// shards. Throws UsageError for a name that is too long, or a pattern that matches nothing.
ShardPlan select_tests(const std::vector<ListedEntry>& listed, const Selection& selection);

}  // namespace sanrun
