#include "text/hash.hpp"

#include <xxhash.h>

namespace sanrun {

std::uint64_t stable_hash(std::string_view text) { return XXH64(text.data(), text.size(), 0); }

}  // namespace sanrun
