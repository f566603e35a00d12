// Which share of the tests a run takes, from flags or from the variables that CI systems set.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "config/values.hpp"
#include "model/environment.hpp"

namespace sanrun {

inline constexpr std::size_t most_shards = 100'000;

struct Shard {
  std::uint32_t index = 1;  // from 1
  std::uint32_t count = 1;
  bool operator==(const Shard&) const = default;
};

WithOrigin<Shard> choose_shard(const std::optional<std::string>& flag, const Environment& environment);

// The names in a --replay file, one a line. Throws UsageError.
std::set<std::string, std::less<>> parse_test_names(std::string_view text);

}  // namespace sanrun
