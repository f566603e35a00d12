// The loop of a run: the schedule names a batch, a worker runs it, and its binary's run says what follows.
#pragma once

#include <deque>
#include <filesystem>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "engine/admission.hpp"
#include "engine/binary_run.hpp"
#include "engine/first_failure.hpp"
#include "engine/source_adder.hpp"
#include "engine/workers.hpp"
#include "launch/target.hpp"
#include "plan/schedule.hpp"

namespace sanrun {

struct ExecutionSettings {
  std::size_t jobs = 1;
  bool isolates_tests = false;
  bool keeps_together = false;       // each binary's tests run as one batch
  bool needs_a_test_to_run = false;  // a run in which every test skips itself then has no verdict
  bool fails_fast = false;
  Policy policy;
  std::filesystem::path result_folder;
  // These run first and as they are.
  std::map<BinaryIndex, std::vector<std::vector<TestIndex>>> given_batches;
  bool is_trial = false;  // nothing is rechecked, and a binary with given batches runs only those
  IsForeseen is_foreseen;
  std::optional<std::uint32_t> shuffle_seed;  // for the order in which binaries start
};

class Execution {
 public:
  Execution(std::vector<Target>& targets, Workers& workers, EventSink& sink,
            const ExecutionSettings& settings);

  // Before run(), for a binary whose tests cannot be run.
  void rule_out(BinaryIndex binary, const ProblemSeen& problem, const std::vector<Finding>& findings);
  // Returns once every test has its verdict, or a signal has stopped the run.
  void run();

 private:
  void add_target(BinaryIndex index);
  void admit(BinaryIndex index);
  void go_on_with(BinaryIndex index);
  // False if it must wait.
  bool dispatch(Batch& batch);
  // False if no running process has enough left.
  bool hand_work_to_idle_workers();
  void plan_rechecks_ahead();
  void end_long_processes();
  void fill_workers();
  void start(Batch batch);
  void process_ended(EndedProcess ended);
  void count(const ProcessOutcome& outcome);
  void report_progress();
  void fail_fast();
  void look_for_first_failure(BinaryIndex binary, const ProcessOutcome& outcome);

  std::vector<Target>* targets_;
  Workers* workers_;
  Launcher* launcher_;
  SourceAdder source_adder_;
  EventSink* sink_;
  ExecutionSettings settings_;
  Schedule schedule_;
  Admission admission_;
  std::list<Batch> waiting_;  // taken from the schedule, but kept from starting
  SharedByBinaries shared_;
  std::deque<BinaryRun> binaries_;
  FirstFailure first_failure_;
  std::size_t retirements_left_;
  std::vector<bool> has_run_;  // by test
  std::uint64_t done_ = 0;
  std::uint64_t red_ = 0;
  bool is_cut_short_ = false;
  bool has_cut_repetitions_ = false;
  bool has_seen_a_skip_ = false;
  bool has_seen_other_than_skips_ = false;
};

}  // namespace sanrun
