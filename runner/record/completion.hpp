// The last step of reading a process: what its outcome means beside the batch that it was given, the GPU that
// it ran on and the user's policy. The journal and blame both get what comes out.
#pragma once

#include <string>

#include "model/batch.hpp"
#include "model/outcome.hpp"
#include "model/policy.hpp"
#include "model/test_list.hpp"

namespace sanrun {

struct ObservedBinary {
  BinaryIndex index = 0;
  std::string name;
  const TestList* tests = nullptr;
  bool is_plain = false;
  bool start_up_fills_leak_table = false;  // no split can then bring a batch under LeakSanitizer's limit

  std::string id_of(TestIndex test) const { return test_id(name, (*tests)[test].name); }
};

void complete_outcome(ProcessOutcome& outcome, const Batch& batch, const ObservedBinary& binary,
                      const Policy& policy);

}  // namespace sanrun
