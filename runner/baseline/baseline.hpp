// What was red in an earlier run, and how this run's results compare with it.
//
// A finding is known where the baseline had it: in the same test or place, suite and GPU, with no more
// leaking stacks or objects. Whatever is in doubt is new.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "journal/sightings.hpp"

namespace sanrun {

struct Baseline {
  BaselineChosen chosen;
  std::vector<BaselineHad> had;
};

Baseline baseline_from(const Results& earlier, std::string folder);
void record_baseline(const Baseline& baseline, const std::function<void(const Event&)>& record);
// False for an event that is no part of a baseline.
bool read_baseline_event(const Event& event, std::optional<Baseline>& baseline);

class BaselineIndex {
 public:
  // Both must outlive this.
  BaselineIndex(const Baseline& baseline, const Results& results);

  bool had(const Finding& finding, const FindingPlace& place) const;
  // For the failure of a test that ran although it was not selected.
  bool had(const ProblemSeen& problem) const;
  Comparison compare() const;
  std::vector<std::string> warnings() const;

 private:
  using Where = std::tuple<Scope, std::string, std::string, Place>;  // with the binary and the test
  struct Entries {
    const BaselineHad* red_test = nullptr;
    std::vector<const BaselineHad*> findings;
    bool was_plain_program = false;
  };

  const Entries* entries_at(const FindingSighted& place) const;
  bool had_every_part(const FindingPlace& place, const Finding& leak) const;
  bool was_red_alike(TestIndex test) const;
  void add_fixed(Comparison& comparison) const;
  bool is_clean_outside_tests(const BaselineHad& had) const;

  const Baseline* baseline_;
  const Results* results_;
  std::map<Where, Entries> entries_;
  // Leaked objects by the ids of release 0.1.0: in such a baseline, and now.
  using PartKey = std::tuple<Scope, std::string, std::string>;  // with the binary
  std::map<PartKey, std::uint64_t> objects_had_;
  std::map<PartKey, std::uint64_t> objects_now_;
  std::map<std::pair<Where, std::string>, std::uint64_t> lost_now_;
};

}  // namespace sanrun
