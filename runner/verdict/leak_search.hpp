// One test allocated some memory, and leaks it only when later tests run. This finds the one that drops
// the pointer, by halving the tests that came after.
#pragma once

#include <string>
#include <vector>

#include "model/outcome.hpp"
#include "verdict/ledger.hpp"
#include "verdict/suspect.hpp"

namespace sanrun {

class LeakSearch {
 public:
  LeakSearch(TestIndex allocator, const Suspect& cleared);

  bool is_open() const { return !candidates_.empty(); }
  std::vector<TestIndex> next_tests() const;
  void process_ended(const ProcessOutcome& outcome, Ledger& ledger);

 private:
  std::size_t half() const { return (candidates_.size() + 1) / 2; }
  void blame(ProcessNumber process, TestRun dropper, std::vector<Finding> leaks, Ledger& ledger) const;

  TestIndex allocator_;
  std::vector<std::string> ids_;
  std::vector<TestIndex> candidates_;
};

}  // namespace sanrun
