// Turns one binary's process outcomes into verdicts. A green test counts only once a leak check has
// covered it; a red one becomes a suspect; whatever is left over goes back to the schedule.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "model/batch.hpp"
#include "model/outcome.hpp"
#include "plan/schedule.hpp"
#include "verdict/child_reports.hpp"
#include "verdict/ledger.hpp"
#include "verdict/policy.hpp"
#include "verdict/rechecks.hpp"
#include "verdict/unseen_fixtures.hpp"

namespace sanrun {

class BinaryJudge {
 public:
  // `start_up_fills_leak_table`: no split can then bring a batch under LeakSanitizer's limit.
  BinaryJudge(Ledger ledger, Schedule& schedule, const Policy& policy, Budget& budget,
              bool start_up_fills_leak_table);
  BinaryJudge(const BinaryJudge&) = delete;
  BinaryJudge& operator=(const BinaryJudge&) = delete;
  ~BinaryJudge() = default;

  // Writes down what is certain while the process still runs. `finished` of its runs have ended.
  void process_progressed(const Batch& batch, const ProcessOutcome& so_far, std::size_t finished);
  void process_ended(const Batch& batch, ProcessOutcome outcome);
  // Its GPU has turned out to be sick, or its selection wrong, so what it had not yet proven runs again.
  void process_voided(const Batch& batch, const ProcessOutcome& outcome, const std::string& reason);
  // Before process_ended(): its last test was stopped by what another process may have done to the GPU.
  void spare_last_test(const Batch& batch, ProcessOutcome& outcome, const std::string& reason);
  // Call when nothing of the binary runs or waits. It adds nothing once every test has its verdict.
  void plan_more();
  // For a worker that would wait while the binary's tests get their first run. It is not in the schedule.
  std::optional<Batch> early_recheck() { return abandoned_for_ ? std::nullopt : rechecks_.plan_early(); }
  bool is_rechecking_early() const { return !abandoned_for_ && rechecks_.is_running_early(); }
  // Its listing has shown that its tests cannot be run.
  void rule_out(const ProblemSeen& problem, const std::vector<Finding>& findings);
  void cannot_run(const Batch& batch, const std::string& reason);
  // No further test gets its first run, but suspects are still rechecked.
  void cut_short(const std::string& reason) { cut_short_for_ = reason; }
  // Why the batch is not to be run.
  std::optional<std::string> refusal_of(const Batch& batch) const {
    return abandoned_for_ || !is_first_verdict(batch.purpose) ? abandoned_for_ : cut_short_for_;
  }
  // What has not run will not.
  void abandon(const std::string& reason);
  bool has_failure() const { return ledger_.has_failure(); }
  const std::optional<std::string>& abandoned_for() const { return abandoned_for_; }
  // The run ends. Suspects that are left stay red.
  void stop();

 private:
  struct Written {
    std::size_t seen = 0;           // runs looked at for a red attempt
    std::size_t checked = 0;        // runs looked at for a green verdict
    std::set<TestIndex> held_back;  // among the checked runs
    std::optional<TestIndex> first_red;

    bool has_pass_of(const TestRun& run, std::size_t index) const {
      return index < checked && !held_back.contains(run.test);
    }
  };

  void take_what_is_outside_tests(const Batch& batch, const ProcessOutcome& outcome);
  void take_death_reports(TestRun& run);
  void take_first_verdicts(const Batch& batch, const ProcessOutcome& outcome, const Written& written);
  void take_further_runs(const Batch& batch, ProcessOutcome& outcome);
  std::set<TestIndex> take_blockages(const ProcessOutcome& outcome);
  void take_unstarted(const Batch& batch, const ProcessOutcome& outcome, std::vector<TestIndex> tests);
  bool needs_split(const ProcessOutcome& outcome);
  void pass(ProcessNumber process, const TestRun& run);
  void add_round(std::vector<Batch> round);
  void plan_unseen_fixtures();
  void split(const std::vector<TestIndex>& tests);
  void run_again(const std::vector<TestIndex>& tests, const std::string& reason);

  Ledger ledger_;
  Schedule* schedule_;
  const Policy* policy_;
  bool start_up_fills_leak_table_;
  Rechecks rechecks_;
  ChildReports child_reports_;
  UnseenFixtures unseen_fixtures_;
  std::map<ProcessNumber, Written> written_;
  std::vector<TestIndex> again_;
  std::map<TestIndex, int> times_again_;
  std::set<TestIndex> seen_leaking_;  // by an earlier process, if only in a check that proves nothing
  bool has_started_a_test_ = false;
  std::optional<std::string> abandoned_for_;
  std::optional<std::string> cut_short_for_;
};

}  // namespace sanrun
