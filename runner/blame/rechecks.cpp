#include "blame/rechecks.hpp"

#include <algorithm>
#include <set>

#include "blame/dropped_pointers.hpp"

namespace sanrun {
namespace {

using Price = Experiment::Price;

constexpr std::size_t most_tries_for_a_result = 3;
// Enough to meet a victim, whose replay then clears the other victims at once.
constexpr std::size_t most_alone_in_a_round = 8;
// A green test that breaks many others would else have a replay launched for each of them.
constexpr std::size_t free_replays = 2;

template <typename Holds>
std::size_t count_runs(const Suspect& suspect, Holds holds) {
  return static_cast<std::size_t>(std::ranges::count_if(suspect.runs, holds));
}

bool was_checked_closely(const Run& run) { return run.process->leak_checks != LeakChecks::now_and_then; }

class Rechecks {
 public:
  Rechecks(const Verdicts& verdicts, const Policy& policy) : verdicts_(&verdicts), policy_(&policy) {}

  void add(TestIndex test, const Suspect& suspect) {
    if (!suspect.has_result && ask_for_result(test, suspect)) return;
    for (const Trouble trouble : all_troubles) {
      const Question& question = suspect.question(trouble);
      if (!question.open.empty() && !question.is_settled) try_to_clear(test, suspect, trouble);
    }
    if (suspect.stays_red()) explain(test, suspect);
  }

  // Its tests may have their results from other repetitions, which says nothing of this one.
  void add(const Observation& process) {
    if (process.is_of_repeating_run && process.is_ambiguous) to_split_.insert(&process);
  }

  std::vector<Experiment> finish(std::optional<Experiment> search) && {
    std::vector<Experiment> all;
    for (const Observation* process : to_split_) add_halves(*process, all);
    std::set<TestIndex> replayed;
    for (auto& [key, replay] : replays_) {
      all.push_back(replay_of(*key.first, key.second, replay));
      if (replay.price != Price::spare)
        replayed.insert(all.back().batch.tests.begin(), all.back().batch.tests.end());
    }
    for (Experiment* group :
         {&unchecked_, &leakers_, &followers_, &followers_again_, &retries_, &culprits_}) {
      if (!group->batch.tests.empty()) all.push_back(std::move(*group));
    }
    std::size_t from_budget = 0;
    for (Experiment& one : alone_) {
      const bool waits = one.price == Price::budget && (replayed.contains(one.batch.tests.front()) ||
                                                        (++from_budget > most_alone_in_a_round));
      if (!waits) all.push_back(std::move(one));
    }
    if (search) all.push_back(std::move(*search));
    return all;
  }

 private:
  // A process again, without its culprits.
  struct Replay {
    std::set<TestIndex> for_tests;
    std::size_t end = 0;
    Price price = Price::spare;
    Batch batch{.purpose = Purpose::recheck};
  };

  static void join(Experiment& group, TestIndex test, const Suspect& suspect) {
    if (!group.batch.tests.empty() && group.batch.tests.back() == test) return;
    group.batch.tests.push_back(test);
    group.repetition += suspect.runs.size();
    if (!suspect.leak.open.empty()) group.batch.leak_checks = LeakChecks::between_tests;
  }

  void run_alone(TestIndex test, Price price, Company company = Company::any, std::size_t repetition = 0) {
    alone_.push_back({{.purpose = Purpose::recheck, .tests = {test}, .company = company}, price, repetition});
  }

  void replay(const Run& run, Trouble trouble, Price price, Company company) {
    Replay& replay = replays_[{run.process, trouble}];
    if (price > replay.price) return;
    if (price < replay.price) replay = {.price = price};
    replay.for_tests.insert(run.step().test);
    replay.end = std::max<std::size_t>(replay.end, run.position + 1);
    replay.batch.company = std::max(replay.batch.company, company);
  }

  Experiment replay_of(const Observation& process, Trouble trouble, Replay& replay) const {
    if (trouble == Trouble::leak) replay.batch.leak_checks = LeakChecks::between_tests;
    // Where one test was a victim, the failures behind it likely are too.
    for (std::size_t position = replay.end;
         position < process.steps.size() && trouble == Trouble::failure && replay.price != Price::spare;
         ++position) {
      const Step& step = process.steps[position];
      if (step.fails() && !step.ends_process() && !verdicts_->suspects.at(step.test).stays_red())
        replay.end = position + 1;
    }
    for (const Step& step : std::span(process.steps).first(replay.end)) {
      const auto suspect = verdicts_->suspects.find(step.test);
      const bool is_culprit = (step.looks_red() || step.may_end_process) &&
                              suspect != verdicts_->suspects.end() && suspect->second.stays_red();
      // A replay that only explains must differ from the process in nothing but its company.
      if (!is_culprit || replay.price == Price::spare || replay.for_tests.contains(step.test))
        replay.batch.tests.push_back(step.test);
    }
    std::ranges::sort(replay.batch.tests);
    return {std::move(replay.batch), replay.price};
  }

  // False if another run would give no result either, or the one that clears the test will.
  bool ask_for_result(TestIndex test, const Suspect& suspect) {
    const Run& last = suspect.runs.back();
    const Step& step = last.step();
    if (last.process->is_ambiguous && !step.is_blocked) {
      for (const Run& run : suspect.runs) {
        if (run.process->is_ambiguous) to_split_.insert(run.process);
      }
      return true;
    }
    const std::size_t tries = count_runs(suspect, [](const Run& run) { return !run.process->is_ambiguous; });
    const bool may_run = step.is_blocked ? verdicts_->follows_red_test(last) : step.status != Status::not_run;
    if (!may_run || tries >= most_tries_for_a_result || (last.was_let_down_by_gpu() && step.fails()))
      return false;
    const bool may_leak = step.leak_check != LeakCheck::pending && !step.fails() && !step.is_blocked;
    join(may_leak ? leakers_ : unchecked_, test, suspect);
    if (!may_leak && tries + 1 == most_tries_for_a_result)
      unchecked_.batch.leak_checks = LeakChecks::between_tests;
    return true;
  }

  static void add_halves(const Observation& process, std::vector<Experiment>& all) {
    if (process.asked_for.size() == 1) {
      all.push_back({{.tests = process.asked_for, .reports_to_stderr = true}});
      return;
    }
    const std::vector<TestIndex> tests = tests_among(process.steps, [&](const Step& step) {
      return std::ranges::binary_search(process.asked_for, step.test) && !step.ends_process() &&
             !step.is_blocked;
    });
    const auto middle = tests.begin() + static_cast<std::ptrdiff_t>(tests.size() / 2);
    if (middle != tests.begin()) all.push_back({{.tests = {tests.begin(), middle}}});
    if (middle != tests.end()) all.push_back({{.tests = {middle, tests.end()}}});
  }

  // A replay is the proof, but can be long. So a test must first be seen without its trouble in a short run.
  void try_to_clear(TestIndex test, const Suspect& suspect, Trouble trouble) {
    const Question& question = suspect.question(trouble);
    bool is_replayed = true;
    for (const Run& run : question.open) {
      if (run.hung_in_company()) {
        replay(run, trouble, Price::free, Company::none);
      } else if (question.has_gone || run.was_let_down_by_gpu()) {
        replay(run, trouble, question.returns < free_replays ? Price::free : Price::budget, Company::any);
      } else {
        is_replayed = false;
      }
    }
    if (is_replayed || trouble == Trouble::set_up) return;
    if (trouble == Trouble::failure) {
      recheck_failure(test, suspect);
    } else if (std::ranges::none_of(suspect.runs, was_checked_closely)) {
      join(suspect.failure.open.empty() ? leakers_ : culprits_, test, suspect);
    } else {
      run_alone(test, Price::budget);
    }
  }

  // Then the rest of that group are likely victims too, and one launch may clear many.
  bool has_passed_a_victim(const Observation& process) {
    const auto [known, is_new] = groups_with_victims_.try_emplace(&process);
    const auto is_suspect = [&](const Step& step) { return verdicts_->suspects.contains(step.test); };
    if (is_new)
      known->second = std::ranges::all_of(process.steps, is_suspect) &&
                      !std::ranges::all_of(process.steps, &Step::looks_red);
    return known->second;
  }

  void recheck_failure(TestIndex test, const Suspect& suspect) {
    const std::size_t tries = suspect.runs.size();
    const bool is_retry = suspect.may_be_flaky && tries <= policy_->retries;
    if (verdicts_->whose_death(suspect.failure.open.back()) == Verdicts::Death::in_doubt) return;
    if (suspect.failure.open.back().step().ends_process()) {
      run_alone(test, is_retry ? Price::free : Price::budget, Company::any, is_retry ? tries : 0);
    } else if (is_retry && suspect.has_failed_unprovoked) {
      join(retries_, test, suspect);
    } else if (tries == 1) {
      join(followers_, test, suspect);
    } else if (has_passed_a_victim(*suspect.runs.back().process)) {
      join(followers_again_, test, suspect);
    } else {
      run_alone(test, Price::budget);
    }
  }

  // Whether it is red alone, only after other tests, or only beside other processes.
  void explain(TestIndex test, const Suspect& suspect) {
    const Verdict& verdict = suspect.verdict;
    if (verdict.only_beside_others) {
      for (const Run& run : suspect.failure.open)
        replay(run, Trouble::failure, Price::spare, Company::other_entries);
    }
    if (verdict.passes_alone || (verdict.confirmed && !verdict.untried_alone)) return;
    // Waiting out the limit again is seldom worth it.
    if (verdict.status == Status::timeout && policy_->confirm != Policy::confirm_all) return;
    const bool has_report = !verdict.findings.empty();
    if (suspect.failure.open.empty() && std::ranges::none_of(suspect.runs, was_checked_closely)) {
      join(leakers_, test, suspect);
    } else if (!has_report && verdict.status == Status::failed && verdict.untried_alone &&
               suspect.runs.size() == 1) {
      join(culprits_, test, suspect);
    } else {
      run_alone(test, Price::spare, has_report ? Company::any : Company::other_entries);
    }
  }

  const Verdicts* verdicts_;
  const Policy* policy_;
  std::set<const Observation*> to_split_;
  std::map<std::pair<const Observation*, Trouble>, Replay> replays_;
  std::map<const Observation*, bool> groups_with_victims_;
  // Each group is one launch. They are apart so that no test runs behind those that may have broken it.
  Experiment unchecked_;  // no result yet
  Experiment leakers_{{.purpose = Purpose::recheck, .leak_checks = LeakChecks::between_tests}};
  Experiment followers_{{.purpose = Purpose::recheck}};  // failed after a red test
  Experiment followers_again_{{.purpose = Purpose::recheck}, Price::budget};
  Experiment retries_{{.purpose = Purpose::recheck}};
  Experiment culprits_{{.purpose = Purpose::recheck}};  // red in any case
  std::vector<Experiment> alone_;
};

}  // namespace

std::vector<Experiment> rechecks_for(History history, const Verdicts& verdicts, const Policy& policy) {
  Rechecks rechecks(verdicts, policy);
  for (const auto& [test, suspect] : verdicts.suspects) rechecks.add(test, suspect);
  for (const Observation& process : history) rechecks.add(process);
  return std::move(rechecks).finish(search_for_dropper(history, verdicts));
}

}  // namespace sanrun
