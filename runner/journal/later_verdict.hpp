// What a test comes to when a later run has tried it again.
#pragma once

#include "model/test.hpp"

namespace sanrun {

struct LaterTry {
  bool has_same_program = true;  // the same build, with the same arguments
};

// A finding is never cleared, and only a pass clears anything.
Verdict verdict_after(const Verdict& earlier, const Verdict& later, LaterTry how);

}  // namespace sanrun
