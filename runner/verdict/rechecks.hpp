// One binary's suspects. They run again in rounds: the first groups and retries are free, and every other
// launch comes from the budget. A suspect for which none is left stays red.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "model/batch.hpp"
#include "model/outcome.hpp"
#include "verdict/leak_search.hpp"
#include "verdict/ledger.hpp"
#include "verdict/policy.hpp"
#include "verdict/spare_launches.hpp"
#include "verdict/suspect.hpp"

namespace sanrun {

class Rechecks {
 public:
  Rechecks(Ledger& ledger, const Policy& policy, Budget& budget, std::size_t jobs)
      : ledger_(&ledger), policy_(&policy), budget_(&budget), jobs_(jobs), spares_(policy) {}

  void count_work(const ProcessOutcome& outcome) { spares_.count_work(outcome); }
  void add(const TestRun& run, const Position& position, const std::shared_ptr<const History>& origin);
  bool knows(TestIndex test) const { return suspects_.contains(test); }

  // Empty once every suspect has its verdict.
  std::vector<Batch> plan_round();
  // The same with a batch that is no recheck, but runs the leakers and tells of them through leaked_again().
  std::vector<Batch> plan_round_with(Batch leakers);
  // One that would need a launch of its own in any round.
  std::optional<Batch> plan_early();
  bool is_running_early() const { return !running_early_.empty(); }
  std::vector<TestIndex> leakers_to_recheck() const;
  void leaked_again(const TestRun& run, const Position& position);
  void process_ended(const Batch& batch, const ProcessOutcome& outcome);
  void give_up();

 private:
  template <typename Fits>
  std::vector<TestIndex> select(Fits fits) const;
  void plan(Purpose purpose, std::vector<TestIndex> tests);
  void plan_from_budget(Purpose purpose, std::vector<TestIndex> tests);
  void plan_each_alone(const std::vector<TestIndex>& tests);
  void plan_each_as_spare(const std::vector<TestIndex>& tests);
  void plan_group(std::vector<TestIndex> tests);
  std::map<std::size_t, std::vector<TestIndex>> failure_groups() const;
  void plan_failure_groups();
  std::vector<TestIndex> needing_own_process(bool may_be_cleared) const;
  bool has_launches_to_spare() const;
  void plan_what_stays_red();
  void plan_all_but_leakers();
  void plan_retries();
  void plan_replays();
  void plan_telling_apart();
  void plan_search();
  void settle(TestIndex test);

  Ledger* ledger_;
  const Policy* policy_;
  Budget* budget_;
  std::size_t jobs_;
  SpareLaunches spares_;
  std::map<TestIndex, Suspect> suspects_;
  std::set<TestIndex> open_;
  std::set<TestIndex> running_early_;
  std::deque<LeakSearch> searches_;
  std::set<std::string> searched_leaks_;
  std::vector<Batch> round_;
  bool last_round_cleared_some_ = false;
  bool has_cleared_some_ = false;
};

}  // namespace sanrun
