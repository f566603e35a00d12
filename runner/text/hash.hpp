// A hash that is the same on every machine and in every release. Shards and finding ids rest on it.
#pragma once

#include <cstdint>
#include <string_view>

namespace sanrun {

std::uint64_t stable_hash(std::string_view text);

}  // namespace sanrun
