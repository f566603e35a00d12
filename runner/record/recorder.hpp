// Journals all that one binary's processes were seen to do, whatever they were launched for. Nothing here
// depends on a verdict, so no fault in blame can lose a trouble.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/batch.hpp"
#include "model/events.hpp"
#include "model/outcome.hpp"
#include "model/test_list.hpp"

namespace sanrun {

struct ObservedBinary {
  BinaryIndex index = 0;
  std::string name;
  const TestList* tests = nullptr;
  bool is_plain = false;
  bool start_up_fills_leak_table = false;  // no split can then bring a batch under LeakSanitizer's limit
  bool may_run_again = true;               // not so a fixture's set-up or clean-up

  std::string id_of(TestIndex test) const { return test_id(name, (*tests)[test].name); }
};

// How often each finding has been sighted in the whole run, by id.
using SightingCounts = std::map<std::string, std::size_t>;

class Recorder {
 public:
  Recorder(EventSink& sink, ObservedBinary binary, SightingCounts& sightings)
      : sink_(&sink), binary_(std::move(binary)), sightings_(&sightings) {}

  const ObservedBinary& binary() const { return binary_; }

  // While the process runs, so that a kill loses little. `finished` of its runs have ended. Returns the tests
  // that have newly passed a leak check.
  std::vector<TestIndex> record_so_far(const ProcessOutcome& so_far, std::size_t finished);
  // `end` has the times. `outcome` is as complete_outcome() leaves it.
  void record_process(const Batch& batch, const ProcessOutcome& outcome, ProcessEnded end);

  // For a process whose tests get no attempts.
  void record_errors_of(const ProcessOutcome& outcome, bool has_kept_libraries);
  void record_finding(const Finding& finding);
  void record_sighting(ProcessNumber process, const OutsideFinding& outside);
  void record_problem(ProblemSeen problem);

  // Neither counts what only warns, or what a verdict can still clear.
  bool has_red_finding() const { return has_finding_; }
  bool has_problem() const { return has_problem_; }

 private:
  struct Written {
    std::size_t seen = 0;           // runs looked at for a red attempt
    std::size_t checked = 0;        // runs looked at for a pass
    std::set<TestIndex> held_back;  // among the checked runs
    std::optional<TestIndex> first_red;
  };

  void record_attempt(ProcessNumber process, const TestRun& run, std::optional<TestIndex> followed);
  void record_sighting(ProcessNumber process, TestIndex test, const Finding& finding);
  void record_death_reports(const TestRun& run);
  void record_runs(const Batch& batch, const ProcessOutcome& outcome);

  EventSink* sink_;
  ObservedBinary binary_;
  SightingCounts* sightings_;
  std::map<ProcessNumber, Written> written_;
  bool has_finding_ = false;
  bool has_problem_ = false;
};

}  // namespace sanrun
