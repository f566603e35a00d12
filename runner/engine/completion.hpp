// The last step of reading a process: what its outcome means beside the batch that it was given, the GPU that
// it ran on and the user's policy. The journal and blame both get what comes out.
#pragma once

#include "model/batch.hpp"
#include "model/outcome.hpp"
#include "model/policy.hpp"
#include "record/recorder.hpp"

namespace sanrun {

void complete_outcome(ProcessOutcome& outcome, const Batch& batch, const ObservedBinary& binary,
                      const Policy& policy);

}  // namespace sanrun
