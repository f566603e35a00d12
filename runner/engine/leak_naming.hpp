// Gives a leak with a short stack its whole one, from a launch with the slow unwinder. The process that
// showed the leak is recorded only after that, so that each leak has one id. The launch decides nothing else.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "model/batch.hpp"
#include "model/outcome.hpp"

namespace sanrun {

class LeakNaming {
 public:
  // Nothing if all its leaks have their names, or no launch can give them any.
  std::optional<Batch> launch_for(const Batch& batch, const ProcessOutcome& outcome) const;
  // `whole` is the outcome of that launch.
  void learn(const ProcessOutcome& quick, const ProcessOutcome& whole);
  void rename(ProcessOutcome& outcome) const;

 private:
  using Key = std::tuple<std::optional<TestIndex>, std::string>;  // none outside tests; the quick stack's id
  using Leaks = std::vector<Finding>;

  // For each id that is still to be named, where it showed.
  std::map<std::string, std::vector<std::optional<TestIndex>>> unnamed_in(
      const ProcessOutcome& outcome) const;
  void learn_at(std::optional<TestIndex> test, const Leaks& quick, const Leaks& whole);
  Leaks renamed(std::optional<TestIndex> test, Leaks findings) const;

  std::map<Key, Leaks> names_;  // empty if the launch did not show it
};

}  // namespace sanrun
