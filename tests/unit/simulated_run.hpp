// Drives a Schedule and a BinaryJudge as the engine does, against a binary that exists only as a script.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "verdict/binary_judge.hpp"

namespace sanrun {

struct SimulatedTest {
  enum class End : std::uint8_t { passes, skips, fails, hits_bug, aborts, is_killed, hangs };

  End end = End::passes;
  bool leaks = false;
  bool poisons = false;
  bool fails_if_poisoned = false;
  bool fills_cache = false;
  bool drops_cache = false;
  std::size_t only_first_runs = Schedule::unlimited;  // after that many runs it passes
};

struct Simulation {
  Policy policy;
  std::size_t jobs = 1;
  bool isolates_tests = false;
  bool uses_probe = true;
  double startup_seconds = 0.1;
  unsigned seed = 1;  // for the moments of leak checks, and the order in which processes end
};

// One process of the scripted binary, as `follow` would describe it.
class SimulatedProcess {
 public:
  using End = SimulatedTest::End;

  SimulatedProcess(ProcessNumber number, bool uses_probe) : uses_probe_(uses_probe) {
    outcome_.process = number;
    outcome_.stop = Stop::after_last_test;
  }

  bool is_alive() const { return outcome_.stop != Stop::in_test; }
  const ProcessOutcome& so_far() const { return outcome_; }

  void run(TestIndex index, const SimulatedTest& test) {
    outcome_.runs.push_back({.test = index, .status = Status::passed});
    if (test.leaks) leakers_.insert(index);
    if (test.fills_cache) cache_owner_ = index;
    if (test.drops_cache && cache_owner_) leakers_.insert(*cache_owner_);
    const bool is_victim = test.fails_if_poisoned && is_poisoned_;
    is_poisoned_ = is_poisoned_ || test.poisons;
    outcome_.runs.back().failed_at = is_victim ? "victim.cpp:1" : "other.cpp:1";
    end_test(is_victim ? End::fails : test.end);
  }

  void check_at_boundary() {
    suspect_leaks(outcome_.runs.size());
    outcome_.runs.back().was_clean_at_its_end = outcome_.runs.back().leak_check == LeakCheck::done;
  }

  ProcessOutcome finish() {
    if (is_alive()) {
      check_at_exit();
    } else if (!uses_probe_) {
      // The framework's result file is missing, and only it tells a skip from a failure.
      for (TestRun& run : outcome_.runs) {
        run.may_be_skip = run.status == Status::skipped || run.status == Status::failed;
        if (run.may_be_skip) run.status = Status::failed;
      }
    }
    return std::move(outcome_);
  }

 private:
  void end_test(End end) {
    TestRun& run = outcome_.runs.back();
    switch (end) {
      case End::passes:
        break;
      case End::skips:
        run.status = Status::skipped;
        break;
      case End::fails:
        run.status = Status::failed;
        break;
      case End::hits_bug:
        run.findings.push_back({.id = "bug" + std::to_string(run.test)});
        die(Status::crashed, Exited{1}, uses_probe_);
        break;
      case End::aborts:
        die(Status::crashed, Signalled{6}, uses_probe_);
        break;
      case End::is_killed:
        die(Status::crashed, Signalled{9}, false);
        break;
      case End::hangs:
        die(Status::timeout, TimedOut{1}, uses_probe_);
        break;
    }
  }

  void die(Status status, Ending ending, bool checks_leaks) {
    outcome_.runs.back().status = status;
    outcome_.ending = ending;
    outcome_.stop = Stop::in_test;
    if (checks_leaks) suspect_leaks(outcome_.runs.size() - 1);
  }

  void suspect_leaks(std::size_t finished) {
    for (std::size_t index = 0; index < finished; ++index) {
      TestRun& run = outcome_.runs[index];
      run.leak_check = leakers_.contains(run.test) ? LeakCheck::suspected : LeakCheck::done;
    }
  }

  void check_at_exit() {
    const bool knows_owner = uses_probe_ || outcome_.runs.size() == 1;
    for (TestRun& run : outcome_.runs) {
      run.leak_check = LeakCheck::done;
      if (!leakers_.contains(run.test)) continue;
      (knows_owner ? run.findings : outcome_.loose_findings)
          .push_back({.id = "leak" + std::to_string(run.test), .tool = Tool::lsan, .objects = 1});
    }
  }

  bool uses_probe_;
  ProcessOutcome outcome_;
  std::set<TestIndex> leakers_;
  std::optional<TestIndex> cache_owner_;
  bool is_poisoned_ = false;
};

class SimulatedRun : private EventSink {
 public:
  explicit SimulatedRun(std::vector<SimulatedTest> script, const Simulation& simulation = {})
      : times_run(script.size()), script_(std::move(script)), how_(simulation), random_(simulation.seed) {
    run_to_the_end();
  }

  // A word a test. One with no verdict throws.
  std::string statuses() const {
    std::string words;
    for (TestIndex test = 0; test < script_.size(); ++test) {
      words.append(test == 0 ? "" : " ").append(name_of(verdicts.at(test).status));
    }
    return words;
  }

  std::map<TestIndex, Verdict> verdicts;
  std::map<TestIndex, std::vector<Attempt>> attempts;
  std::set<std::string> findings;
  std::vector<std::size_t> times_run;
  ProcessNumber launches = 0;

 private:
  void record(const Event& event) override {
    if (const auto* reached = std::get_if<VerdictReached>(&event)) verdicts[reached->test] = reached->verdict;
    if (const auto* found = std::get_if<FindingFound>(&event)) findings.insert(found->finding.id);
    if (const auto* seen = std::get_if<AttemptSeen>(&event)) {
      std::erase_if(attempts[seen->test],
                    [&](const Attempt& earlier) { return earlier.process == seen->attempt.process; });
      attempts[seen->test].push_back(seen->attempt);
    }
  }

  ProcessOutcome launch(const Batch& batch, BinaryJudge& judge) {
    if (++launches > 100 * script_.size()) throw std::logic_error("the run does not end");
    SimulatedProcess process(launches, how_.uses_probe);
    for (const TestIndex test : batch.tests) {
      const bool misbehaves = times_run[test]++ < script_[test].only_first_runs;
      process.run(test, misbehaves ? script_[test] : SimulatedTest{});
      if (!process.is_alive()) break;
      if (!how_.uses_probe) continue;
      if (batch.check_every_test || random_() % 4 == 0) process.check_at_boundary();
      judge.process_progressed(batch, process.so_far(), process.so_far().runs.size());
    }
    return process.finish();
  }

  void run_to_the_end() {
    Schedule::Work work{.is_checked_only_at_exit = !how_.uses_probe};
    std::vector<TestCase> cases;
    for (TestIndex test = 0; test < script_.size(); ++test) {
      work.tests.push_back(test);
      cases.push_back({.name = "S.T" + std::to_string(test)});
    }
    const TestList tests(std::move(cases), 0);
    Schedule schedule(how_.jobs, how_.isolates_tests);
    schedule.add_binary(std::move(work));
    std::map<std::string, std::size_t> sightings;
    Budget budget(how_.policy.confirm);
    BinaryJudge judge(Ledger(*this, 0, "bin", tests, sightings), schedule, how_.policy, budget, false);

    for (std::vector<Batch> running;;) {
      while (running.size() < how_.jobs) {
        std::optional<Batch> next = schedule.next(how_.jobs - running.size());
        if (!next && std::ranges::count(running, Purpose::batch, &Batch::purpose) > 0)
          next = judge.early_recheck();
        if (!next) break;
        running.push_back(std::move(*next));
      }
      if (running.empty()) break;
      std::swap(running[random_() % running.size()], running.back());
      const Batch batch = std::move(running.back());
      running.pop_back();
      ProcessOutcome outcome = launch(batch, judge);
      outcome.startup_seconds = how_.startup_seconds;
      outcome.test_seconds = 0.3 * static_cast<double>(outcome.runs.size());
      if (!batch.is_early)
        schedule.finished(0, outcome.runs.size(), outcome.startup_seconds, outcome.test_seconds);
      judge.process_ended(batch, std::move(outcome));
      if (schedule.is_quiet(0)) judge.plan_more();
    }
    judge.stop();
  }

  std::vector<SimulatedTest> script_;
  Simulation how_;
  std::mt19937 random_;
};

}  // namespace sanrun
