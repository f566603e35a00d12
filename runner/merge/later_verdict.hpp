// What a test comes to when a later run has tried it again.
#pragma once

#include "model/test.hpp"

namespace sanrun {

// A finding is never cleared, and only a pass clears anything.
// `has_same_program`: the same build, with the same arguments.
Verdict verdict_after(const Verdict& earlier, const Verdict& later, bool has_same_program);

}  // namespace sanrun
