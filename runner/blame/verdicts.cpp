#include "blame/verdicts.hpp"

#include <algorithm>
#include <optional>
#include <set>

namespace sanrun {
namespace {

using Cause = Clearing::Cause;
using Death = Verdicts::Death;

std::vector<std::string> errors_of(const Run& run) {
  return run.step().has_error ? run.process->errors.at(run.step().test) : std::vector<std::string>();
}

bool shows(const Step& step, Trouble trouble) {
  if (trouble == Trouble::failure) return step.fails();
  return trouble == Trouble::leak ? step.leaks : step.is_first_blocked;
}

bool lacks(const Run& run, Trouble trouble) {
  const Step& step = run.step();
  if (step.status == Status::not_run || shows(step, trouble) || run.process->is_shortened) return false;
  // A tear-down or an exit handler can still drop a pointer.
  return trouble != Trouble::leak || (run.gives_result() && run.process->reach != Reach::cut_off);
}

// A pass says more than a skip.
std::optional<Status> green_status_of(std::span<const Run> runs) {
  std::optional<Status> status;
  for (const Run& run : runs) {
    if (run.gives_result() && !run.step().fails() && !run.step().leaks && status != Status::passed)
      status = run.step().status;
  }
  return status;
}

std::optional<TestIndex> dropper_of(const Suspect& suspect) {
  for (const Run& run : suspect.runs) {
    const auto found = run.process->droppers.find(run.step().test);
    if (found != run.process->droppers.end()) return found->second;
  }
  return std::nullopt;
}

// No test came after it, or the leak did not show when those ran again.
bool has_no_dropper(const Suspect& suspect, const Run& leaking) {
  const auto is_clean_search = [](const Run& run) {
    return run.process->leak_checks == LeakChecks::around_tests && lacks(run, Trouble::leak);
  };
  return leaking.is_last() || std::ranges::any_of(suspect.runs, is_clean_search);
}

bool has_leaked_by_chance(const Suspect& suspect, const Run& leaking) {
  return std::ranges::count_if(suspect.runs, [](const Run& run) { return run.step().leaks; }) == 1 &&
         has_no_dropper(suspect, leaking);
}

// After the red one in its process, or in another launch of the same tests.
bool has_green_repetition(const Suspect& suspect, const Run& red) {
  const auto is_green_again = [&](const Run& other) {
    return other.process->asked_for == red.process->asked_for && !other.step().looks_red();
  };
  return red.process->is_of_repeating_run &&
         (red.step().has_recovered || std::ranges::any_of(suspect.runs, is_green_again));
}

// Takes each test after all that ran before it, which then have their verdicts.
class Judge {
 public:
  explicit Judge(std::size_t retries) : retries_(retries) {}

  void judge(TestIndex test, std::span<const Run> runs) {
    const std::optional<Status> green = green_status_of(runs);
    const auto is_troubled = [](const Run& run) {
      return run.step().looks_red() || run.step().is_first_blocked;
    };
    if (green && std::ranges::none_of(runs, is_troubled)) {
      verdicts_.untroubled.emplace_back(test, *green);
      return;
    }
    Suspect suspect{.runs = {runs.begin(), runs.end()},
                    .has_result = std::ranges::any_of(runs, &Run::gives_result)};
    weigh_retries(suspect);
    suspect.failure = question_of(suspect, Trouble::failure, green);
    suspect.leak = question_of(suspect, Trouble::leak, green);
    suspect.set_up = question_of(suspect, Trouble::set_up, green);
    decide(suspect, green);
    if (is_red(suspect.verdict.status)) note_red_runs(suspect);
    verdicts_.suspects.emplace(test, std::move(suspect));
  }

  Verdicts finish() && { return std::move(verdicts_); }

 private:
  // How far two processes have been compared.
  struct Comparison {
    std::size_t here = 0;
    std::size_t there = 0;
    std::optional<TestIndex> left_out;  // the first red test that only this process ran
    bool differs = false;
  };

  // Null unless the tests before `other` are those before `run`, but for red ones that are left out.
  const Comparison* compare(const Run& run, const Run& other) {
    Comparison& so_far = comparisons_[{run.process, other.process}];
    const std::vector<Step>& others = other.process->steps;
    for (; !so_far.differs && so_far.here < run.position; ++so_far.here) {
      const Step& step = run.process->steps[so_far.here];
      if (so_far.there < others.size() && others[so_far.there].test == step.test) {
        ++so_far.there;
      } else if ((step.looks_red() || step.may_end_process) && verdicts_.is_red(step.test)) {
        so_far.left_out = so_far.left_out.value_or(step.test);
      } else {
        so_far.differs = true;
      }
    }
    return !so_far.differs && so_far.here == run.position && so_far.there == other.position ? &so_far
                                                                                            : nullptr;
  }

  bool is_unprovoked_failure(const Run& run) const {
    return run.step().fails() && !run.step().may_be_skip && !run.was_let_down_by_gpu() &&
           !run.hung_in_company() && !verdicts_.follows_red_test(run) &&
           verdicts_.whose_death(run) == Death::own;
  }

  // It has a report that no other test or process can have caused.
  bool has_own_error(const Run& run) const {
    return run.step().has_error && !run.hung_in_company() && verdicts_.whose_death(run) == Death::own;
  }

  void weigh_retries(Suspect& suspect) const {
    const auto failures = static_cast<std::size_t>(
        std::ranges::count_if(suspect.runs, [&](const Run& run) { return is_unprovoked_failure(run); }));
    const auto has_report = [](const Run& run) { return run.step().has_error || run.step().leaks; };
    suspect.has_failed_unprovoked = failures > 0;
    suspect.may_be_flaky =
        retries_ > 0 && failures <= retries_ && std::ranges::none_of(suspect.runs, has_report);
  }

  // Its trouble comes and goes with nothing changed, so a run without it shows no cause.
  bool is_intermittent(const Suspect& suspect, Trouble trouble, const Run& run) const {
    if (!run.process->is_of_repeating_run || run.was_let_down_by_gpu() || run.hung_in_company()) return false;
    if (trouble == Trouble::leak) return has_no_dropper(suspect, run);
    return run.step().has_recovered || std::ranges::any_of(suspect.runs, [&](const Run& other) {
             return lacks(other, trouble) && verdicts_.follows_red_test(other);
           });
  }

  // What `other`, which lacks the trouble, proves about `run`.
  std::optional<Clearing> clearing_by(const Suspect& suspect, Trouble trouble, const Run& run,
                                      const Run& other) {
    const Comparison* const comparison = compare(run, other);
    if (comparison == nullptr) return std::nullopt;
    const ProcessNumber process = run.process->process;
    if (trouble == Trouble::leak)
      return Clearing{process, has_leaked_by_chance(suspect, run) ? Cause::leak_by_chance : Cause::finding,
                      dropper_of(suspect)};
    if (run.hung_in_company() && !other.process->surroundings.had_company)
      return Clearing{process, Cause::shared_gpu};
    if (comparison->left_out && verdicts_.whose_death(run) == Death::of_previous_test)
      return Clearing{process, Cause::earlier_test, run.previous()->test};
    if (run.step().has_error) return std::nullopt;
    if (run.was_let_down_by_gpu())
      return Clearing{process, run.process->surroundings.had_sick_gpu ? Cause::sick_gpu : Cause::crowded_gpu};
    if (comparison->left_out) return Clearing{process, Cause::earlier_test, comparison->left_out};
    if (trouble == Trouble::failure && suspect.may_be_flaky && other.step().status == Status::passed)
      return Clearing{process, Cause::retry};
    return std::nullopt;
  }

  std::optional<Clearing> clearing_of(const Suspect& suspect, Trouble trouble, const Run& run) {
    std::optional<Clearing> best;
    if (is_intermittent(suspect, trouble, run)) return best;
    for (const Run& other : suspect.runs) {
      if ((best && best->cause != Cause::retry) || !lacks(other, trouble)) continue;
      if (const auto clearing = clearing_by(suspect, trouble, run, other)) best = clearing;
    }
    return best;
  }

  // No later test can have dropped the pointer, and no failure came before it.
  bool is_own_leak(const Run& run) const {
    const auto failure = first_failures_.find(run.process);
    const bool was_seen_at_once =
        run.process->leak_checks != LeakChecks::now_and_then && !run.step().was_clean_at_its_end;
    return (run.is_last() || was_seen_at_once) &&
           (failure == first_failures_.end() || failure->second >= run.position);
  }

  bool settles(const Suspect& suspect, Trouble trouble, const Run& run) const {
    if (trouble == Trouble::leak) return is_own_leak(run);
    if (trouble == Trouble::set_up) return !verdicts_.follows_red_test(run);
    if (run.step().has_error) return has_own_error(run);
    return (is_unprovoked_failure(run) && !suspect.may_be_flaky) || is_intermittent(suspect, trouble, run);
  }

  Question question_of(Suspect& suspect, Trouble trouble, std::optional<Status> green) {
    Question question;
    for (const Run& run : suspect.runs) {
      const Step& step = run.step();
      question.has_gone = question.has_gone || lacks(run, trouble);
      if (question.has_gone && shows(step, trouble)) ++question.returns;
      const bool was_a_skip = step.may_be_skip && !step.has_error && !step.leaks && green == Status::skipped;
      if (!shows(step, trouble) || was_a_skip) continue;
      if (const auto clearing = clearing_of(suspect, trouble, run)) {
        suspect.verdict.cleared.push_back(*clearing);
      } else {
        question.open.push_back(run);
        question.is_settled = question.is_settled || settles(suspect, trouble, run);
      }
    }
    return question;
  }

  void decide(Suspect& suspect, std::optional<Status> green) const {
    Verdict& verdict = suspect.verdict;
    std::vector<Run> red = suspect.leak.open;
    // A sick or crowded GPU fails any test, so that alone is no verdict.
    std::ranges::copy_if(suspect.failure.open, std::back_inserter(red),
                         [](const Run& run) { return !run.was_let_down_by_gpu() || run.step().has_error; });
    if (!red.empty()) {
      describe_red(suspect, red);
    } else if (green && suspect.failure.open.empty()) {
      verdict.status = *green;
      verdict.flaky = std::ranges::count(verdict.cleared, Cause::retry, &Clearing::cause) > 0;
    } else {
      const Run& last = suspect.runs.back();
      const auto reason = last.process->reasons_not_run.find(last.step().test);
      if (reason != last.process->reasons_not_run.end()) verdict.reason = reason->second;
    }
  }

  void describe_red(Suspect& suspect, const std::vector<Run>& red) const {
    const Run& telling = *std::ranges::max_element(
        red, {}, [&](const Run& run) { return std::pair(is_unprovoked_failure(run), run.step().status); });
    suspect.verdict.status = std::max(telling.step().status, Status::failed);
    add_findings(suspect);
    add_labels(suspect, red);
  }

  bool is_gone_apart(const Suspect& suspect, Trouble trouble) const {
    const auto shows_that = [&](const Run& run) {
      return lacks(run, trouble) && !verdicts_.follows_red_test(run);
    };
    return suspect.question(trouble).open.empty() || std::ranges::any_of(suspect.runs, shows_that);
  }

  void add_labels(Suspect& suspect, const std::vector<Run>& red) const {
    const auto is_beside_others = [](const Run& run) { return run.process->surroundings.had_own_entry; };
    const auto is_all_alone = [&](const Run& run) {
      return run.position == 0 && !is_beside_others(run) && (run.step().fails() || run.is_last());
    };
    // In a recheck's group, the red tests before it are not those that it first followed.
    const auto is_apart = [&](const Run& run) {
      return run.position == 0 || (suspect.runs.size() > 1 && run.position <= run.process->first_green);
    };
    const auto is_its_own = [&](const Run& run) {
      return has_own_error(run) || (is_unprovoked_failure(run) && !is_beside_others(run));
    };
    Verdict& verdict = suspect.verdict;
    const bool has_passed_alone = is_gone_apart(suspect, Trouble::failure) &&
                                  is_gone_apart(suspect, Trouble::leak) &&
                                  std::ranges::none_of(red, is_all_alone);
    // A flaky test may have done that by chance.
    verdict.passes_alone = has_passed_alone && std::ranges::none_of(red, [&](const Run& run) {
                             return has_green_repetition(suspect, run);
                           });
    verdict.untried_alone = std::ranges::none_of(red, is_apart);
    verdict.confirmed =
        !has_passed_alone && (suspect.leak.is_settled || std::ranges::any_of(red, is_its_own));
    verdict.only_beside_others = verdict.passes_alone && suspect.leak.open.empty() &&
                                 !verdict.drops_memory_of && std::ranges::all_of(red, is_beside_others);
  }

  static void add_findings(Suspect& suspect) {
    Verdict& verdict = suspect.verdict;
    const TestIndex test = suspect.runs.front().step().test;
    std::set<std::string> added;
    const auto add = [&](const std::vector<std::string>& ids) {
      std::ranges::copy_if(ids, std::back_inserter(verdict.findings),
                           [&](const std::string& id) { return added.insert(id).second; });
    };
    for (const Run& run : suspect.failure.open) {
      if (!run.step().has_error) continue;
      add(run.process->errors.at(test));
      for (const auto& [allocator, dropper] : run.process->droppers) {
        if (dropper == test) verdict.drops_memory_of = allocator;
      }
    }
    for (const Run& run : suspect.leak.open) add(run.process->leaks.at(test));
  }

  void note_red_runs(const Suspect& suspect) {
    const auto note = [](auto& firsts, const Run& run) {
      std::size_t& first = firsts.try_emplace(run.process, run.position).first->second;
      first = std::min<std::size_t>(first, run.position);
    };
    for (const Run& run : suspect.runs) {
      if (run.step().looks_red()) note(verdicts_.first_reds, run);
      if (run.step().fails()) note(first_failures_, run);
    }
  }

  std::size_t retries_;
  Verdicts verdicts_;
  std::map<const Observation*, std::size_t> first_failures_;
  std::map<std::pair<const Observation*, const Observation*>, Comparison> comparisons_;
};

}  // namespace

const Question& Suspect::question(Trouble trouble) const {
  if (trouble == Trouble::failure) return failure;
  return trouble == Trouble::leak ? leak : set_up;
}

bool Verdicts::is_red(TestIndex test) const {
  const auto found = suspects.find(test);
  return found != suspects.end() && sanrun::is_red(found->second.verdict.status);
}

bool Verdicts::follows_red_test(const Run& run) const {
  const auto first = first_reds.find(run.process);
  return first != first_reds.end() && first->second < run.position;
}

Verdicts::Death Verdicts::whose_death(const Run& run) const {
  const Step* const previous = run.previous();
  const auto suspect =
      previous != nullptr && previous->may_end_process ? suspects.find(previous->test) : suspects.end();
  if (suspect == suspects.end()) return Death::own;
  if (!suspect->second.has_result) return Death::in_doubt;
  const auto is_the_same = [&](const Run& other) {
    return other.step().status == run.step().status && errors_of(other) == errors_of(run);
  };
  return std::ranges::any_of(suspect->second.runs, is_the_same) ? Death::of_previous_test : Death::own;
}

Verdicts verdicts_of(History history, std::size_t retries) {
  Judge judge(retries);
  for_each_test(history, [&](TestIndex test, std::span<const Run> runs) { judge.judge(test, runs); });
  return std::move(judge).finish();
}

}  // namespace sanrun
