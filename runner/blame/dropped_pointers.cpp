#include "blame/dropped_pointers.hpp"

#include <algorithm>

#include "blame/bisection.hpp"

namespace sanrun {
namespace {

// The first trial names the test, unless checks take too long to follow each one. Halving then makes them
// few.
std::optional<Experiment> next_trial(History history, const Run& leaking) {
  const TestIndex allocator = leaking.step().test;
  std::vector<TestIndex> later;
  for (const Step& step : std::span(leaking.process->steps).subspan(leaking.position + 1)) {
    if (step.is_repeatable) later.push_back(step.test);
  }
  if (later.empty()) return std::nullopt;
  std::ranges::sort(later);

  std::optional<Experiment> untried;
  find_causes(std::move(later), [&](std::vector<TestIndex> tests) {
    tests.insert(std::ranges::upper_bound(tests, allocator), allocator);
    const auto tried = std::ranges::find_if(history, [&](const Observation& process) {
      return process.leak_checks == LeakChecks::around_tests && process.asked_for == tests;
    });
    if (tried != history.end()) return tried->leaks.contains(allocator);
    if (!untried) {
      untried = {
          {.purpose = Purpose::recheck, .tests = std::move(tests), .leak_checks = LeakChecks::around_tests},
          Experiment::Price::budget};
    }
    return true;  // any answer that ends the search will do
  });
  return untried;
}

}  // namespace

std::optional<Experiment> search_for_dropper(History history, const Verdicts& verdicts) {
  for (const auto& [test, suspect] : verdicts.suspects) {
    const auto leaking = std::ranges::find_if(suspect.runs, [](const Run& run) { return run.step().leaks; });
    if (leaking == suspect.runs.end() || !suspect.leak.open.empty()) continue;
    const auto names_dropper = [allocator = test](const Run& run) {
      return run.process->droppers.contains(allocator);
    };
    if (std::ranges::any_of(suspect.runs, names_dropper)) continue;
    if (auto trial = next_trial(history, *leaking)) return trial;
  }
  return std::nullopt;
}

}  // namespace sanrun
