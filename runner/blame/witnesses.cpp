#include "blame/witnesses.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace sanrun {
namespace {

using Tests = std::vector<TestIndex>;

// A flaky crash can cut off the witness too.
constexpr std::size_t most_tries_for_a_witness = 3;

Experiment witness_of(Tests tests, std::size_t repetition = 0) {
  return {.batch = {.purpose = Purpose::witness, .tests = std::move(tests)}, .repetition = repetition};
}

std::span<const Step> steps_in(const Observation& process, const SuiteRun& suite) {
  return std::span(process.steps).first(suite.end_run).subspan(suite.first_run);
}

bool has_seen_all(const Observation& process) {
  return process.reach != Reach::cut_off && std::ranges::all_of(process.steps, [](const Step& step) {
           return step.is_repeatable || step.is_blocked;
         });
}

std::set<FindingInSuite> findings_outside_tests(History history) {
  std::set<FindingInSuite> ids;
  for (const Observation& process : history)
    ids.insert(process.outside_findings.begin(), process.outside_findings.end());
  return ids;
}

class Witnesses {
 public:
  Witnesses(History history, const Verdicts& verdicts)
      : history_(history), verdicts_(&verdicts), proven_leaks_(findings_outside_tests(history)) {
    for (const Observation& process : history) {
      ++tries_[process.asked_for];
      if (process.reach != Reach::cut_off)
        ended_.insert(tests_among(process.steps, [](const Step&) { return true; }));
    }
  }

  // With the tests that did not pass, which leave things behind too. If those are in the way, without them.
  std::optional<Experiment> of(const Observation& process) const {
    Tests tests = tests_among(process.steps, [](const Step& step) { return step.is_repeatable; });
    if (!ended_.contains(tests) && tries_of(tests) > 0) {
      tests = tests_among(process.steps, [&](const Step& step) {
        return step.is_repeatable && step.status != Status::not_run && !verdicts_->is_red(step.test);
      });
    }
    const std::size_t tries = tries_of(tests);
    if (tests.empty() || ended_.contains(tests) || tries >= most_tries_for_a_witness) return std::nullopt;
    return witness_of(std::move(tests), tries);
  }

  // The set-up of the suite in which it died may have a part in a leak, and comes only with a test.
  std::optional<Experiment> with_last_set_up(const Observation& process) const {
    if (process.suites.empty() || sample_of(steps_in(process, process.suites.back()))) return std::nullopt;
    for (const Observation& other : history_) {
      const auto suite = std::ranges::find(other.suites, process.suites.back().name, &SuiteRun::name);
      const auto stand_in = suite == other.suites.end() ? std::nullopt : sample_of(steps_in(other, *suite));
      if (!stand_in) continue;
      Tests tests = tests_among(process.steps, [](const Step& step) { return step.is_repeatable; });
      if (!std::ranges::binary_search(tests, *stand_in))
        tests.insert(std::ranges::upper_bound(tests, *stand_in), *stand_in);
      return tries_of(tests) == 0 ? std::optional(witness_of(std::move(tests))) : std::nullopt;
    }
    return std::nullopt;
  }

  bool has_unsettled_leak(const Observation& process) const {
    const auto is_unsettled = [&](const Step& step) {
      return step.leak_check == LeakCheck::suspected && !step.has_error &&
             std::ranges::none_of(verdicts_->suspects.at(step.test).runs,
                                  [](const Run& run) { return run.step().leaks; });
    };
    return !std::ranges::includes(proven_leaks_, process.unproven_leaks) ||
           std::ranges::any_of(process.steps, is_unsettled);
  }

  // Green tests that were red or in doubt wherever a process went to its end.
  Tests stragglers() const {
    std::set<TestIndex> tests;
    const auto for_each_green = [&](bool is_whole, auto act) {
      for (const Observation& process : history_) {
        if ((process.reach == Reach::whole) != is_whole) continue;
        for (const Step& step : process.steps) {
          if (is_green(step.status) && !step.has_error && !step.leaks && !verdicts_->is_red(step.test))
            act(step.test);
        }
      }
    };
    for_each_green(false, [&](TestIndex test) { tests.insert(test); });
    for_each_green(true, [&](TestIndex test) { tests.erase(test); });
    return {tests.begin(), tests.end()};
  }

  // One test for each suite whose tear-down no process has seen, or else for the global one.
  std::set<TestIndex> samples() const {
    std::set<std::string_view> seen;
    for (const Observation& process : history_) {
      for (const SuiteRun& suite : process.suites) {
        if (suite.has_ended && !suite.holds_device_objects) seen.insert(suite.name);
      }
    }
    std::set<TestIndex> tests;
    std::optional<TestIndex> of_program;
    for (const Observation& process : history_) {
      if (process.was_stopped) continue;
      if (!of_program) of_program = sample_of(process.steps);
      for (const SuiteRun& suite : process.suites) {
        const auto test = seen.contains(suite.name) ? std::nullopt : sample_of(steps_in(process, suite));
        if (test && seen.insert(suite.name).second) tests.insert(*test);
      }
    }
    const auto has_ended = [](const Observation& process) {
      return process.reach != Reach::cut_off && has_seen_all(process);
    };
    if (tests.empty() && of_program && std::ranges::none_of(history_, has_ended)) tests.insert(*of_program);
    return tests;
  }

 private:
  std::size_t tries_of(const Tests& tests) const {
    const auto found = tries_.find(tests);
    return found == tries_.end() ? 0 : found->second;
  }

  // The first is least likely to need another test. A framework may skip a test without its fixtures.
  static std::optional<TestIndex> sample_of(std::span<const Step> steps) {
    const auto best = std::ranges::min_element(steps, {}, [](const Step& step) {
      return std::tuple(!step.is_repeatable, step.looks_red(), step.status == Status::skipped);
    });
    return best != steps.end() && best->is_repeatable ? std::optional(best->test) : std::nullopt;
  }

  History history_;
  const Verdicts* verdicts_;
  std::set<FindingInSuite> proven_leaks_;
  std::map<Tests, std::size_t> tries_;
  std::set<Tests> ended_;
};

}  // namespace

std::vector<Experiment> witnesses_for(History history, const Verdicts& verdicts, bool is_red_anyway) {
  const auto is_whole = [](const Observation& process) {
    return process.reach == Reach::whole && has_seen_all(process);
  };
  if (std::ranges::all_of(history, is_whole)) return {};
  const Witnesses witnesses(history, verdicts);
  std::vector<Experiment> experiments;
  for (const Observation& process : history) {
    if (has_seen_all(process)) continue;
    const bool may_leak = witnesses.has_unsettled_leak(process);
    if (is_red_anyway && !may_leak && !process.surroundings.was_let_down_by_gpu()) continue;
    std::optional<Experiment> witness = witnesses.of(process);
    if (!witness && may_leak) witness = witnesses.with_last_set_up(process);
    if (witness) experiments.push_back(std::move(*witness));
  }
  if (!experiments.empty()) return experiments;
  if (!is_red_anyway) {
    if (Tests tests = witnesses.stragglers(); !tests.empty())
      experiments.push_back(witness_of(std::move(tests)));
    return experiments;
  }
  // A red test may poison its process, so the green ones get their own.
  std::map<bool, Tests> by_redness;
  for (const TestIndex test : witnesses.samples()) by_redness[verdicts.is_red(test)].push_back(test);
  for (auto& [are_red, tests] : by_redness) experiments.push_back(witness_of(std::move(tests)));
  return experiments;
}

std::map<TestIndex, std::size_t> unwitnessed_repetitions(History history, const Verdicts& verdicts) {
  std::map<TestIndex, std::size_t> fewest;
  for (const Observation& process : history) {
    if (process.surroundings.was_let_down_by_gpu()) continue;
    for (const auto& [test, repetitions] : process.repetitions_survived) {
      if (verdicts.is_red(test))
        fewest[test] = fewest.contains(test) ? std::min(fewest.at(test), repetitions) : repetitions;
    }
  }
  for (const Observation& process : history) {
    if (process.is_shortened && process.reach != Reach::cut_off) fewest.erase(process.asked_for.front());
  }
  return fewest;
}

std::vector<Experiment> witnesses_of_repetitions(History history, const Verdicts& verdicts) {
  std::vector<Experiment> experiments;
  for (const auto& [test, repetitions] : unwitnessed_repetitions(history, verdicts)) {
    const Tests alone{test};
    const auto tries =
        static_cast<std::size_t>(std::ranges::count_if(history, [&](const Observation& process) {
          return process.is_shortened && process.asked_for == alone;
        }));
    if (tries >= most_tries_for_a_witness) continue;
    Batch& batch = experiments.emplace_back(witness_of(alone, tries)).batch;
    // The last try is the likeliest to get through.
    batch.repetitions = tries + 1 < most_tries_for_a_witness ? repetitions : 1;
    batch.is_shortened = true;
  }
  return experiments;
}

std::optional<ProcessNumber> process_with_unprovable_leak(History history) {
  const std::set<FindingInSuite> proven = findings_outside_tests(history);
  std::set<std::string_view> checked_suites;
  for (const Observation& process : history) {
    if (process.reach == Reach::cut_off || !has_seen_all(process)) continue;
    for (const SuiteRun& suite : process.suites) checked_suites.insert(suite.name);
  }
  const auto is_checked = [&](const SuiteRun& suite) { return checked_suites.contains(suite.name); };
  for (const Observation& process : history) {
    if (!std::ranges::includes(proven, process.unproven_leaks) &&
        !std::ranges::all_of(process.suites, is_checked))
      return process.process;
  }
  return std::nullopt;
}

}  // namespace sanrun
