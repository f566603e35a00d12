// The limits on this process's memory, which its children inherit.
#pragma once

#include <cstdint>

namespace sanrun {

// The tighter of `ulimit -v` and `ulimit -d`, in bytes. The largest number if there is none.
std::uint64_t address_space_limit();

}  // namespace sanrun
