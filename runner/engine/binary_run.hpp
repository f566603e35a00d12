// One binary's way from its first batch to its last verdict. Each process is journalled whole and added to
// the history; blame turns the history into verdicts and experiments; the budget picks those that are
// launched.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "blame/verdicts.hpp"
#include "engine/child_reports.hpp"
#include "engine/completion.hpp"
#include "engine/leak_naming.hpp"
#include "engine/repeater.hpp"
#include "plan/budget.hpp"
#include "plan/schedule.hpp"
#include "record/recorder.hpp"

namespace sanrun {

// What all binaries of a run share.
struct SharedByBinaries {
  EventSink* sink = nullptr;
  Schedule* schedule = nullptr;
  Policy policy;
  // For each process, once its leaks have the ids that a [[known]] or a baseline would hold.
  std::function<void(BinaryIndex, const ProcessOutcome&)> on_named_outcome;
  Budget budget{policy};
  SightingCounts sightings;
  bool is_red = false;  // for good
};

class BinaryRun {
 public:
  BinaryRun(ObservedBinary binary, Repeater repeater, SharedByBinaries& shared);

  void process_progressed(const ProcessOutcome& so_far, std::size_t finished);
  void process_ended(const Batch& batch, ProcessOutcome outcome, ProcessEnded end);
  // Call when nothing of the binary runs or waits. Once it adds nothing to the schedule, the verdicts are
  // final.
  void plan_round();
  // For idle workers, while these last batches of a round still run: the rechecks that are about other tests.
  void plan_ahead(std::span<const Batch* const> running);
  // No more will run. What is open stays red, or not run.
  void finish();

  // Its tests cannot be run.
  void rule_out(const ProblemSeen& problem, const std::vector<Finding>& findings);
  // What has not run will not.
  void abandon(const std::string& reason);
  // No further test gets its first run, but red ones are still rechecked.
  void cut_short(const std::string& reason) { cut_short_for_ = reason; }
  // Why the batch is not to be run.
  std::optional<std::string> refusal_of(const Batch& batch) const {
    return abandoned_for_ || batch.purpose != Purpose::batch ? abandoned_for_ : cut_short_for_;
  }
  void leave_out(const std::vector<TestIndex>& tests, const std::string& reason);

  const Repeater& repeater() const { return repeater_; }
  const std::optional<std::string>& abandoned_for() const { return abandoned_for_; }
  // A test is red or did not run, or something went wrong outside the tests.
  bool has_failure() const { return has_red_test_ || has_tests_left_ || recorder_.has_problem(); }

 private:
  struct HeldProcess {
    Batch batch;
    ProcessOutcome outcome;
    ProcessEnded end;
  };

  void release_held_process(ProcessNumber number, const ProcessOutcome& whole_stacks);
  void release_held_processes();
  void add_to_history(HeldProcess process);
  void repeat_alone(const Batch& batch);
  void warn_of_spent_budget(const std::vector<TestIndex>& unconfirmed);
  void reschedule_unstarted(const Batch& batch, const ProcessOutcome& outcome);
  void record_unprovable_leak();
  void record_unwitnessed_repetitions(const Verdicts& verdicts);
  void announce_first_verdicts();
  void announce_settled(const Verdicts& verdicts);
  void announce(TestIndex test, const Verdict& verdict);
  BinaryIndex index() const { return recorder_.binary().index; }
  std::size_t place_of(TestIndex test) const { return test - recorder_.binary().tests->first(); }

  SharedByBinaries* shared_;
  Recorder recorder_;
  Repeater repeater_;
  ChildReports child_reports_;
  // By repetitions, since a name explains only as many objects as its launch lost.
  std::map<std::optional<std::size_t>, LeakNaming> namings_;
  std::map<ProcessNumber, HeldProcess> held_;  // until their leaks have names
  std::vector<Observation> history_;
  std::vector<bool> has_step_;                 // by place
  std::vector<bool> has_plain_pass_;           // in the journal, by place
  std::map<TestIndex, Verdict> announced_;     // the other verdicts there
  std::map<TestIndex, std::string> left_out_;  // with the reason
  std::set<TestIndex> passed_over_;            // each began a batch of which a process ran nothing
  bool has_red_test_ = false;
  bool has_tests_left_ = false;
  bool is_rechecking_ = false;
  bool has_news_ = false;  // since rechecks were last planned
  bool is_finished_ = false;
  std::optional<std::string> abandoned_for_;
  std::optional<std::string> cut_short_for_;
};

}  // namespace sanrun
