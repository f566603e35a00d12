#include "observe/fixtures_seen.hpp"

#include <algorithm>
#include <span>
#include <tuple>

namespace sanrun {
namespace {

using Runs = std::span<const TestRun>;

bool has_finished(const TestRun& run) {
  return run.status == Status::passed || run.status == Status::skipped || run.status == Status::failed;
}

// The first is least likely to need another test. A framework may skip a test without its fixtures.
std::optional<TestIndex> test_to_repeat(Runs runs) {
  const auto rank = [](const TestRun& run) {
    return std::tuple(!has_finished(run), run.is_red(), run.status == Status::skipped);
  };
  const auto best = std::ranges::min_element(runs, {}, rank);
  return best != runs.end() && has_finished(*best) ? std::optional(best->test) : std::nullopt;
}

Runs runs_in(const Timeline& timeline, const SuiteRecord& suite) {
  return Runs(timeline.outcome().runs).subspan(suite.first_run, suite.end_run - suite.first_run);
}

// The one before it and the one after it. A suite that only holds other suites has no runs of its own.
Runs runs_around(const Timeline& timeline, std::size_t phase_number) {
  while (phase_number > 0 && timeline.phase(phase_number).kind != Phase::Kind::test) --phase_number;
  const Runs rest = Runs(timeline.outcome().runs).subspan(timeline.phase(phase_number).index);
  return rest.first(std::min<std::size_t>(rest.size(), 2));
}

std::vector<TestIndex> tests_beside(const Timeline& timeline, const std::set<std::size_t>& phases) {
  std::vector<TestIndex> tests;
  const auto add_all = [&](Runs runs) {
    for (const TestRun& run : runs) {
      if (has_finished(run)) tests.push_back(run.test);
    }
  };
  std::set<std::uint32_t> whole_suites;
  for (const std::size_t number : phases) {
    const Phase phase = timeline.phase(number);
    const Runs own = phase.is_fixture_of_suite() ? runs_in(timeline, timeline.suites()[phase.index]) : Runs();
    if (own.empty()) {
      if (phase.is_fixture_of_suite() || phase.kind == Phase::Kind::outside_suites)
        add_all(runs_around(timeline, number));
    } else if (phase.kind == Phase::Kind::suite_set_up) {
      if (const auto test = test_to_repeat(own)) tests.push_back(*test);
    } else if (whole_suites.insert(phase.index).second) {
      // What a tear-down does can depend on any of its tests.
      add_all(own);
    }
  }
  return tests;
}

}  // namespace

FixturesSeen fixtures_seen_in(const Timeline& timeline, std::size_t tests_in_batch,
                              const std::set<std::size_t>& leaking_phases) {
  const ProcessOutcome& outcome = timeline.outcome();
  const Phase last = timeline.last_phase();
  const bool is_past_all_tests =
      last.kind == Phase::Kind::after_end ||
      (last.kind == Phase::Kind::outside_suites && outcome.runs.size() == tests_in_batch);
  FixturesSeen seen{.has_reached_the_end =
                        is_past_all_tests && !std::holds_alternative<Interrupted>(outcome.ending)};
  for (const SuiteRecord& suite : timeline.suites()) {
    if (suite.passed.has_value()) seen.ended_suites.insert(suite.name);
  }
  if (seen.has_reached_the_end) return seen;

  for (const std::size_t number : leaking_phases)
    seen.ended_suites.erase(timeline.suite_at(timeline.phase(number)));
  seen.test_of_program = test_to_repeat(outcome.runs);
  seen.tests_beside_unproven_leaks = tests_beside(timeline, leaking_phases);
  if (timeline.suites().empty() || timeline.suites().back().passed.has_value()) return seen;
  const SuiteRecord& open = timeline.suites().back();
  if (outcome.stop == Stop::between_tests) {
    // It has died in that tear-down, and would again.
    seen.ended_suites.insert(open.name);
    seen.test_of_program = test_to_repeat(Runs(outcome.runs).first(open.first_run));
  } else {
    seen.open_suite = open.name;
    seen.test_of_open_suite = test_to_repeat(runs_in(timeline, open));
  }
  return seen;
}

}  // namespace sanrun
