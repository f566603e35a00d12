// For names and marks that no other process may share.
#pragma once

#include <cstdint>
#include <random>

namespace sanrun {

// `bits` is from 1 to 64.
inline std::uint64_t random_number(unsigned bits) {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>(0, UINT64_MAX >> (64 - bits))(source);
}

}  // namespace sanrun
