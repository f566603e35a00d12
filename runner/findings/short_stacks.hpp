// The runtimes take an allocation's stack quickly, by frame pointers, and name its frames only at the end.
#pragma once

#include "model/finding.hpp"

namespace sanrun {

// Whether a leak's stack may lack frames up to its test's own.
bool has_short_stack(const Finding& finding);

// Whether it passes through a library that was closed before the report.
bool has_unloaded_frame(const Finding& finding);

// How well the whole stack of one leak fits the quick stack of another. 0 if they are not the same leak.
std::size_t likeness_of_stacks(const Finding& quick, const Finding& whole);

// Marks the frames of `whole` that a runtime's rules would not see.
void mark_frames_missing_in(const Finding& quick, Finding& whole);

}  // namespace sanrun
