#include "follow/fixtures_seen.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace sanrun {
namespace {

using Runs = std::span<const TestRun>;

bool is_green(const TestRun& run) { return run.status != Status::not_run && !run.is_red(); }

std::optional<TestIndex> quickest_green_among(Runs runs) {
  // A framework may skip a test without its fixtures.
  const auto rank = [](const TestRun& run) { return std::pair(run.status == Status::skipped, run.seconds); };
  const TestRun* quickest = nullptr;
  for (const TestRun& run : runs) {
    if (is_green(run) && (quickest == nullptr || rank(run) < rank(*quickest))) quickest = &run;
  }
  return quickest != nullptr ? std::optional(quickest->test) : std::nullopt;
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
  const auto add_green = [&](Runs runs) {
    for (const TestRun& run : runs) {
      if (is_green(run)) tests.push_back(run.test);
    }
  };
  std::set<std::uint32_t> whole_suites;
  for (const std::size_t number : phases) {
    const Phase phase = timeline.phase(number);
    const Runs own = phase.is_fixture_of_suite() ? runs_in(timeline, timeline.suites()[phase.index]) : Runs();
    if (own.empty()) {
      if (phase.is_fixture_of_suite() || phase.kind == Phase::Kind::outside_suites)
        add_green(runs_around(timeline, number));
    } else if (phase.kind == Phase::Kind::suite_set_up) {
      if (const auto test = quickest_green_among(own)) tests.push_back(*test);
    } else if (whole_suites.insert(phase.index).second) {
      // What a tear-down does can depend on any of its tests.
      add_green(own);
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
  seen.test_of_program = quickest_green_among(outcome.runs);
  seen.tests_beside_unproven_leaks = tests_beside(timeline, leaking_phases);
  if (timeline.suites().empty() || timeline.suites().back().passed.has_value()) return seen;
  const SuiteRecord& open = timeline.suites().back();
  if (outcome.stop == Stop::between_tests) {
    // It has died in that tear-down, and would again.
    seen.ended_suites.insert(open.name);
    seen.test_of_program = quickest_green_among(Runs(outcome.runs).first(open.first_run));
  } else {
    seen.open_suite = open.name;
    seen.test_of_open_suite = quickest_green_among(runs_in(timeline, open));
  }
  return seen;
}

}  // namespace sanrun
