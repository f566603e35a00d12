#include "verdict/rechecks.hpp"

#include <algorithm>
#include <utility>

#include "verdict/positions.hpp"

namespace sanrun {
namespace {

using Step = Suspect::Step;

// Enough to see whether the tests after a red one pass without it, at a fraction of the time.
constexpr std::size_t sample_size = 8;

}  // namespace

void Rechecks::add(const TestRun& run, const Position& position,
                   const std::shared_ptr<const History>& origin) {
  const auto [entry, is_new] = suspects_.try_emplace(run.test, run, position, origin, *policy_);
  if (!is_new) entry->second.add_findings(run);
  open_.insert(run.test);
  settle(run.test);
}

void Rechecks::settle(TestIndex test) {
  const Suspect& suspect = suspects_.at(test);
  if (suspect.step() != Step::done || open_.erase(test) == 0) return;
  ledger_->verdict(test, suspect.verdict());
  if (!suspect.orphaned_leaks().empty() && searched_leaks_.insert(suspect.orphaned_leaks().front()).second) {
    searches_.emplace_back(test, suspect);
  }
}

template <typename Fits>
std::vector<TestIndex> Rechecks::select(Fits fits) const {
  std::vector<TestIndex> tests;
  std::ranges::copy_if(open_, std::back_inserter(tests),
                       [&](TestIndex test) { return fits(suspects_.at(test)); });
  return tests;
}

void Rechecks::plan(Purpose purpose, std::vector<TestIndex> tests) {
  if (tests.empty()) return;
  const bool has_leaker = std::ranges::any_of(
      tests, [&](TestIndex test) { return open_.contains(test) && suspects_.at(test).only_leaked(); });
  round_.push_back({.binary = ledger_->binary(),
                    .purpose = purpose,
                    .tests = std::move(tests),
                    .check_every_test = has_leaker});
}

void Rechecks::plan_from_budget(Purpose purpose, std::vector<TestIndex> tests) {
  if (!tests.empty() && budget_->take()) plan(purpose, std::move(tests));
}

void Rechecks::plan_each_alone(const std::vector<TestIndex>& tests) {
  for (const TestIndex test : tests) plan_from_budget(Purpose::recheck, {test});
}

// Tests that followed a red test run apart from those that may have been that test.
void Rechecks::plan_group_rechecks() {
  const auto group_of = [](const Suspect& suspect) {
    if (suspect.only_leaked()) return 0;
    return suspect.position().followed ? 1 : 2;
  };
  for (const int group : {0, 1, 2}) {
    std::vector<TestIndex> tests = select([&](const Suspect& suspect) {
      return suspect.step() == Step::recheck && !suspect.ends_its_process() && group_of(suspect) == group;
    });
    if (std::ranges::all_of(tests, [&](TestIndex test) { return suspects_.at(test).has_been_rerun(); })) {
      plan_from_budget(Purpose::recheck, std::move(tests));
    } else {
      plan(Purpose::recheck, std::move(tests));
    }
  }
}

void Rechecks::plan_retries() {
  plan(Purpose::retry, select([](const Suspect& suspect) {
         return suspect.step() == Step::retry && !suspect.ends_its_process();
       }));
  const auto is_retried_alone = [&](const Suspect& suspect) {
    const bool is_first_retry =
        suspect.step() == Step::recheck && policy_->retries > 0 && suspect.may_be_cleared();
    return suspect.ends_its_process() && (suspect.step() == Step::retry || is_first_retry);
  };
  for (const TestIndex test : select(is_retried_alone)) plan(Purpose::retry, {test});
}

void Rechecks::plan_replays() {
  std::vector<TestIndex> waiting =
      select([](const Suspect& suspect) { return suspect.step() == Step::replay; });
  while (!waiting.empty()) {
    const History& origin = suspects_.at(waiting.front()).origin();
    const auto shares_origin = [&](TestIndex test) { return &suspects_.at(test).origin() == &origin; };
    std::vector<TestIndex> tests;
    std::ranges::copy_if(waiting, std::back_inserter(tests), shares_origin);
    std::erase_if(waiting, shares_origin);

    const TestIndex last = tests.back();
    for (const History::Entry& entry : origin.entries) {
      if (!entry.is_red && entry.test < last) tests.push_back(entry.test);
    }
    std::ranges::sort(tests);
    if (policy_->retries > 0) {
      plan(Purpose::replay, std::move(tests));
    } else {
      plan_from_budget(Purpose::replay, std::move(tests));
    }
  }
}

// Each launch proves that its first test needs no other, and clears the rest if that was not so for them.
void Rechecks::plan_telling_apart() {
  std::vector<TestIndex> tests =
      select([](const Suspect& suspect) { return suspect.step() == Step::tell_apart; });
  if (tests.size() <= sample_size && tests.size() <= budget_->left()) {
    plan_each_alone(tests);
    return;
  }
  if (!last_round_cleared_some_ && tests.size() > sample_size) tests.resize(sample_size);
  plan_from_budget(Purpose::recheck, std::move(tests));
}

void Rechecks::plan_search() {
  std::erase_if(searches_, [](const LeakSearch& search) { return !search.is_open(); });
  if (!searches_.empty()) plan_from_budget(Purpose::search, searches_.front().next_tests());
}

std::vector<Batch> Rechecks::plan_round() {
  const auto needs_own_process = [&](const Suspect& suspect, bool may_be_cleared) {
    const bool is_retried = policy_->retries > 0 && may_be_cleared;
    return suspect.may_be_cleared() == may_be_cleared &&
           (suspect.step() == Step::alone ||
            (suspect.step() == Step::recheck && suspect.ends_its_process() && !is_retried));
  };
  plan_group_rechecks();
  plan_retries();
  for (const TestIndex test :
       select([](const Suspect& suspect) { return suspect.step() == Step::own_report; })) {
    plan(Purpose::recheck, {test});
  }
  plan_each_alone(select([&](const Suspect& suspect) { return needs_own_process(suspect, true); }));
  plan_replays();
  plan_telling_apart();
  last_round_cleared_some_ = false;
  // What cannot turn a test green gets the launches that are left over.
  if (round_.empty()) plan_search();
  if (round_.empty())
    plan_each_alone(select([&](const Suspect& suspect) { return needs_own_process(suspect, false); }));
  if (round_.empty()) give_up();
  return std::exchange(round_, {});
}

void Rechecks::process_ended(const Batch& batch, const ProcessOutcome& outcome) {
  if (batch.purpose == Purpose::search) {
    if (!searches_.empty()) searches_.front().process_ended(outcome, *ledger_);
    return;
  }
  std::set<TestIndex> missed;
  for (const TestIndex test : batch.tests) {
    const bool is_its_turn = open_.contains(test) && (suspects_.at(test).step() == Step::replay) ==
                                                         (batch.purpose == Purpose::replay);
    if (is_its_turn) missed.insert(test);
  }
  const std::set<TestIndex> asked = missed;
  std::set<std::string> earlier_findings;
  for (const Finding& finding : outcome.loose_findings) earlier_findings.insert(finding.id);

  const bool has_unclaimed_finding = batch.purpose != Purpose::replay && !earlier_findings.empty();

  for_each_run(outcome, [&](const TestRun& run, Position position) {
    if (missed.erase(run.test) != 0) {
      Suspect& suspect = suspects_.at(run.test);
      position.leak_was_taken = std::ranges::any_of(
          suspect.verdict().findings, [&](const std::string& id) { return earlier_findings.contains(id); });
      ledger_->attempt(outcome.process, run, position.followed);
      ledger_->sightings(outcome.process, run);
      if (has_unclaimed_finding) {
        suspect.rerun_was_ambiguous();
      } else {
        suspect.rerun_gave(run, position);
      }
      last_round_cleared_some_ = last_round_cleared_some_ || !run.is_red();
    } else if (run.is_red()) {
      ledger_->attempt(outcome.process, run, position.followed);
      ledger_->sightings(outcome.process, run);
      ledger_->warn(ledger_->id_of(run.test) + " passed in its batch, but was red in a replay of it");
    }
    for (const Finding& finding : run.findings) earlier_findings.insert(finding.id);
  });
  // Behind a suspect that crashed, the others wait for the next round through no fault of their own.
  if ((outcome.stop != Stop::in_test && outcome.stop != Stop::retired) || missed.size() == asked.size()) {
    for (const TestIndex test : missed) suspects_.at(test).rerun_missed();
  }
  for (const TestIndex test : asked) settle(test);
}

void Rechecks::give_up() {
  for (const TestIndex test : select([](const Suspect&) { return true; })) {
    suspects_.at(test).give_up();
    settle(test);
  }
  searches_.clear();
}

}  // namespace sanrun
