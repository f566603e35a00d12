// The limits on this process, which its children inherit.
#pragma once

#include <cstdint>

namespace sanrun {

// The tighter of `ulimit -v` and `ulimit -d`, in bytes. The largest number if there is none.
std::uint64_t address_space_limit();

// Each running test takes a few descriptors. Programs that sanrun starts must get the user's limit back.
void raise_open_files_limit();
void restore_open_files_limit();

}  // namespace sanrun
