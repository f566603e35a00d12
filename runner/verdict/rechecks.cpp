#include "verdict/rechecks.hpp"

#include <algorithm>
#include <utility>

#include "verdict/positions.hpp"

namespace sanrun {
namespace {

using Step = Suspect::Step;

// Enough to see whether the tests after a red one pass without it, at a fraction of the time.
constexpr std::size_t sample_size = 8;
constexpr std::size_t free_groups = 2;
constexpr std::size_t most_groups = 6;

bool awaits_group(const Suspect& suspect) {
  return suspect.step() == Step::recheck && !suspect.ends_its_process();
}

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
  std::ranges::copy_if(open_, std::back_inserter(tests), [&](TestIndex test) {
    return !running_early_.contains(test) && fits(suspects_.at(test));
  });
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
  if (tests.empty() || !budget_->take()) return;
  spares_.count_launch();
  plan(purpose, std::move(tests));
}

void Rechecks::plan_each_alone(const std::vector<TestIndex>& tests) {
  for (const TestIndex test : tests) plan_from_budget(Purpose::recheck, {test});
}

void Rechecks::plan_each_as_spare(const std::vector<TestIndex>& tests) {
  for (const TestIndex test : tests) {
    const bool has_waiting_worker = round_.size() % jobs_ != 0;
    if (has_waiting_worker || spares_.allow_another()) plan_from_budget(Purpose::recheck, {test});
  }
}

void Rechecks::plan_group(std::vector<TestIndex> tests) {
  if (std::ranges::all_of(tests, [&](TestIndex test) { return suspects_.at(test).has_been_rerun(); })) {
    plan_from_budget(Purpose::recheck, std::move(tests));
  } else {
    plan(Purpose::recheck, std::move(tests));
  }
}

std::vector<TestIndex> Rechecks::leakers_to_recheck() const {
  return select([](const Suspect& suspect) { return awaits_group(suspect) && suspect.only_leaked(); });
}

// A few failures a process run apart from all that failed before them. Of many, those that followed a red
// test run apart from those that may have been that test.
std::map<std::size_t, std::vector<TestIndex>> Rechecks::failure_groups() const {
  const std::vector<TestIndex> tests =
      select([](const Suspect& suspect) { return awaits_group(suspect) && !suspect.only_leaked(); });
  std::map<std::size_t, std::vector<TestIndex>> groups;
  for (const TestIndex test : tests) groups[suspects_.at(test).position().depth].push_back(test);
  if (groups.size() > most_groups || groups.size() > budget_->left()) {
    groups.clear();
    for (const TestIndex test : tests) groups[suspects_.at(test).position().followed ? 1 : 0].push_back(test);
  }
  return groups;
}

void Rechecks::plan_failure_groups() {
  std::size_t planned = 0;
  for (auto& [depth, group] : failure_groups()) {
    if (++planned <= free_groups) {
      plan_group(std::move(group));
    } else {
      plan_from_budget(Purpose::recheck, std::move(group));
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
  std::set<std::string_view> broken_assertions;
  for (const auto& [test, suspect] : suspects_) {
    if (suspect.is_independent() && suspect.verdict().confirmed && !suspect.failed_at().empty())
      broken_assertions.insert(suspect.failed_at());
  }
  const auto waiting = [&](bool is_in_doubt) {
    return select([&](const Suspect& suspect) {
      const bool is_plainly_broken = !has_cleared_some_ && suspect.has_no_common_cause() &&
                                     broken_assertions.contains(suspect.failed_at());
      return suspect.step() == Step::tell_apart && is_plainly_broken != is_in_doubt;
    });
  };
  std::vector<TestIndex> tests = waiting(true);
  if (tests.empty()) return plan_each_as_spare(waiting(false));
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

std::vector<TestIndex> Rechecks::needing_own_process(bool may_be_cleared) const {
  const bool is_retried = policy_->retries > 0 && may_be_cleared;
  return select([&](const Suspect& suspect) {
    return suspect.may_be_cleared() == may_be_cleared &&
           (suspect.step() == Step::alone ||
            (suspect.step() == Step::recheck && suspect.ends_its_process() && !is_retried));
  });
}

// It only shows whether a test needs others to be red. Each bug gets a launch before any gets a second.
void Rechecks::plan_what_stays_red() {
  std::set<std::vector<std::string>> bugs;
  std::vector<TestIndex> firsts;
  std::vector<TestIndex> others;
  for (const TestIndex test : needing_own_process(false))
    (bugs.insert(suspects_.at(test).verdict().findings).second ? firsts : others).push_back(test);
  plan_each_as_spare(firsts);
  plan_each_as_spare(others);
}

void Rechecks::plan_all_but_leakers() {
  plan_failure_groups();
  plan_retries();
  for (const TestIndex test :
       select([](const Suspect& suspect) { return suspect.step() == Step::own_report; })) {
    plan(Purpose::recheck, {test});
  }
  plan_each_alone(needing_own_process(true));
  plan_replays();
  plan_telling_apart();
  last_round_cleared_some_ = false;
}

// What cannot turn a test green waits for the launches that are left over, unless there are plenty.
bool Rechecks::has_launches_to_spare() const { return searches_.empty() && budget_->left() > open_.size(); }

std::vector<Batch> Rechecks::plan_round_with(Batch leakers) {
  round_.push_back(std::move(leakers));
  plan_all_but_leakers();
  if (has_launches_to_spare()) plan_what_stays_red();
  return std::exchange(round_, {});
}

std::vector<Batch> Rechecks::plan_round() {
  plan_group(leakers_to_recheck());
  plan_all_but_leakers();
  if (!running_early_.empty()) return std::exchange(round_, {});
  if (round_.empty()) plan_search();
  if (round_.empty() || has_launches_to_spare()) plan_what_stays_red();
  if (round_.empty()) give_up();
  return std::exchange(round_, {});
}

std::optional<Batch> Rechecks::plan_early() {
  if (const std::vector<TestIndex> alone = needing_own_process(true); !alone.empty()) {
    plan_from_budget(Purpose::recheck, {alone.front()});
  } else if (auto groups = failure_groups(); groups.size() > free_groups) {
    // Later processes are least likely to add to the last group.
    plan_from_budget(Purpose::recheck, std::move(groups.rbegin()->second));
  }
  if (round_.empty()) return std::nullopt;
  Batch batch = std::move(std::exchange(round_, {}).front());
  batch.is_early = true;
  running_early_.insert(batch.tests.begin(), batch.tests.end());
  return batch;
}

void Rechecks::leaked_again(const TestRun& run, const Position& position) {
  if (!open_.contains(run.test)) return;
  Suspect& suspect = suspects_.at(run.test);
  if (!awaits_group(suspect) || !suspect.only_leaked()) return;
  suspect.rerun_gave(run, position);
  settle(run.test);
}

void Rechecks::process_ended(const Batch& batch, const ProcessOutcome& outcome) {
  if (batch.purpose == Purpose::search) {
    if (!searches_.empty()) searches_.front().process_ended(outcome, *ledger_);
    return;
  }
  std::set<TestIndex> missed;
  for (const TestIndex test : batch.tests) {
    running_early_.erase(test);
    const bool is_its_turn = open_.contains(test) && (suspects_.at(test).step() == Step::replay) ==
                                                         (batch.purpose == Purpose::replay);
    if (is_its_turn) missed.insert(test);
  }
  const std::set<TestIndex> asked = missed;
  std::set<std::string> earlier_findings;
  for (const Finding& finding : outcome.loose_findings) earlier_findings.insert(finding.id);

  const bool has_unclaimed_finding = batch.purpose != Purpose::replay && !earlier_findings.empty();
  std::set<const History*> origins_of_red_runs;
  bool has_seen_leak = false;

  for_each_run(outcome, [&](const TestRun& run, Position position) {
    if (missed.erase(run.test) != 0) {
      Suspect& suspect = suspects_.at(run.test);
      position.follows_only_strangers = !has_seen_leak && !origins_of_red_runs.contains(&suspect.origin());
      if (run.is_red()) origins_of_red_runs.insert(&suspect.origin());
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
      has_cleared_some_ = has_cleared_some_ || !run.is_red();
    } else if (run.is_red() && (batch.purpose == Purpose::replay || batch.purpose == Purpose::fixtures)) {
      ledger_->attempt(outcome.process, run, position.followed);
      ledger_->sightings(outcome.process, run);
      if (ledger_->red_verdict(run.test) == nullptr)
        ledger_->warn(ledger_->id_of(run.test) + " passed in its batch, but was red when it ran again");
    }
    for (const Finding& finding : run.findings) earlier_findings.insert(finding.id);
    has_seen_leak =
        has_seen_leak || run.leak_check != LeakCheck::done || std::ranges::any_of(run.findings, is_leak);
  });
  // Behind a suspect that crashed, the others wait for the next round through no fault of their own.
  if ((outcome.stop != Stop::in_test && outcome.stop != Stop::retired) || missed.size() == asked.size()) {
    for (const TestIndex test : missed) suspects_.at(test).rerun_missed();
  }
  for (const TestIndex test : asked) settle(test);
}

void Rechecks::give_up() {
  running_early_.clear();
  for (const TestIndex test : select([](const Suspect&) { return true; })) {
    suspects_.at(test).give_up();
    settle(test);
  }
  searches_.clear();
}

}  // namespace sanrun
