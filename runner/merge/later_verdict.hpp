// What a test comes to when a later run has tried it again.
#pragma once

#include "model/test.hpp"

namespace sanrun {

struct LaterRun {
  bool has_same_program = false;  // the same build, with the same arguments
  bool has_same_company = false;  // the test passed behind all that it may have needed to be red
};

// A finding is never cleared, and only a pass clears anything.
Verdict verdict_after(const Verdict& earlier, const Verdict& later, LaterRun how);

}  // namespace sanrun
