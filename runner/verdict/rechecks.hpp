// One binary's suspects. They run again in rounds: the first round and retries are free, and every other
// launch comes from the budget. A suspect for which none is left stays red.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <vector>

#include "model/batch.hpp"
#include "model/outcome.hpp"
#include "verdict/leak_search.hpp"
#include "verdict/ledger.hpp"
#include "verdict/policy.hpp"
#include "verdict/suspect.hpp"

namespace sanrun {

class Rechecks {
 public:
  Rechecks(Ledger& ledger, const Policy& policy, Budget& budget)
      : ledger_(&ledger), policy_(&policy), budget_(&budget) {}

  void add(const TestRun& run, const Position& position, const std::shared_ptr<const History>& origin);
  bool knows(TestIndex test) const { return suspects_.contains(test); }

  // Empty once every suspect has its verdict.
  std::vector<Batch> plan_round();
  void process_ended(const Batch& batch, const ProcessOutcome& outcome);
  void give_up();

 private:
  template <typename Fits>
  std::vector<TestIndex> select(Fits fits) const;
  void plan(Purpose purpose, std::vector<TestIndex> tests);
  void plan_from_budget(Purpose purpose, std::vector<TestIndex> tests);
  void plan_each_alone(const std::vector<TestIndex>& tests);
  void plan_group_rechecks();
  void plan_retries();
  void plan_replays();
  void plan_telling_apart();
  void plan_search();
  void settle(TestIndex test);

  Ledger* ledger_;
  const Policy* policy_;
  Budget* budget_;
  std::map<TestIndex, Suspect> suspects_;
  std::set<TestIndex> open_;
  std::deque<LeakSearch> searches_;
  std::set<std::string> searched_leaks_;
  std::vector<Batch> round_;
  bool last_round_cleared_some_ = false;
};

}  // namespace sanrun
