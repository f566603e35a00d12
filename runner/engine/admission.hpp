// Lets each entry's tests into the schedule once the entries before it have their verdicts.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "launch/target.hpp"

namespace sanrun {

class Admission {
 public:
  explicit Admission(const std::vector<Target>& targets);

  // An entry that need wait no longer, once.
  std::optional<BinaryIndex> next();
  // Why its tests cannot be run, as CTest sees it.
  std::optional<std::string> obstacle_to(BinaryIndex binary) const;
  void has_ended(BinaryIndex binary, bool has_failed);

 private:
  const std::vector<Target>* targets_;
  std::vector<std::size_t> waits_for_;
  std::vector<std::vector<BinaryIndex>> successors_;
  std::deque<BinaryIndex> ready_;
  std::map<std::string, std::string> failed_set_ups_;  // by fixture
};

}  // namespace sanrun
