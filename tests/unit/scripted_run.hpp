// The real engine, fold and gate, on a launcher whose processes follow a script.
#pragma once

#include <algorithm>
#include <deque>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "engine/execution.hpp"
#include "gate/gate.hpp"
#include "rerun/cases.hpp"
#include "results/fold.hpp"
#include "scripted_program.hpp"

namespace sanrun {

struct Simulation {
  Policy policy;
  std::size_t jobs = 1;
  bool isolates_tests = false;
  bool uses_probe = true;
  double startup_seconds = 0.1;
  unsigned seed = 1;  // for the moments of leak checks, and the order in which processes get on
  std::vector<std::string> known;
  std::optional<Baseline> baseline;
  std::optional<std::size_t> stop_at_step;  // of all processes together
  bool is_stop_a_kill = false;              // or else a signal that sanrun handles
};

// What outlasts a run.
struct Machine {
  DeedCounts counts;
  std::deque<ScriptedProcess> processes;
};

class ScriptedLauncher : public Launcher {
 public:
  struct Killed {};

  // `tests` has the script's index of each of the run's tests.
  ScriptedLauncher(const Script& script, std::vector<TestIndex> tests, const Simulation& how,
                   Machine& machine)
      : script_(&script), tests_(std::move(tests)), how_(&how), machine_(&machine), random_(how.seed) {}

  void start(LaunchRequest request) override {
    if (request.process > 100 * script_->tests.size()) throw std::logic_error("the run does not end");
    Batch batch = request.batch;
    for (TestIndex& test : batch.tests) test = tests_[test];
    ScriptedProcess& process = machine_->processes.emplace_back(*script_, std::move(batch), how_->uses_probe,
                                                                &machine_->counts, request.process);
    running_.push_back({std::move(request), &process, {.process = process.outcome().process}});
  }

  std::vector<EndedProcess> wait() override {
    if (steps_++ == how_->stop_at_step) {
      if (how_->is_stop_a_kill) throw Killed{};
      signal_ = 15;
    }
    const auto one = running_.begin() + static_cast<std::ptrdiff_t>(random_() % running_.size());
    if (!one->process->has_ended() && is_stopping()) one->process->interrupt();
    if (!one->process->has_ended()) one->process->advance(random_() % 4 == 0);
    look_at(*one);
    std::vector<EndedProcess> ended;
    if (!one->process->has_ended()) return ended;
    ended.push_back({std::move(one->request), std::move(one->so_far), one->handed_over});
    running_.erase(one);
    return ended;
  }

  std::vector<RunningProcess> running() const override {
    std::vector<RunningProcess> all;
    for (const Running& one : running_) {
      const std::vector<TestRun>& runs = one.so_far.runs;
      all.push_back({&one.request, &one.so_far, runs.size(),
                     static_cast<std::size_t>(std::ranges::count_if(runs, &TestRun::is_red)),
                     Pace{runs.size(), how_->startup_seconds, one.so_far.test_seconds}});
    }
    return all;
  }

  std::vector<TestIndex> hand_over(ProcessNumber process, std::size_t count) override {
    Running& one = running(process);
    std::vector<TestIndex>& tests = one.request.batch.tests;
    // It has decided that its suite goes on, so the next test is its own.
    const std::size_t kept = std::clamp(one.process->tests_started() + 1, tests.size() - count, tests.size());
    std::vector<TestIndex> given(tests.begin() + static_cast<std::ptrdiff_t>(kept), tests.end());
    tests.resize(kept);
    one.process->keep_first_tests(kept);
    one.handed_over += given.size();
    return given;
  }

  void interrupt(ProcessNumber process) override { running(process).process->interrupt(); }
  std::vector<Orphan> end_all() override { return {}; }
  Progress progress() override { return {}; }
  std::optional<ProblemSeen> change_of(const Target& /*target*/) const override { return std::nullopt; }
  double seconds() const override { return static_cast<double>(steps_); }
  int stop_signal() const override { return signal_; }
  bool is_out_of_time() const override { return false; }

 private:
  struct Running {
    LaunchRequest request;
    ScriptedProcess* process;
    ProcessOutcome so_far;  // with the run's indexes
    std::size_t handed_over = 0;
  };

  Running& running(ProcessNumber process) {
    return *std::ranges::find(running_, process, [](const Running& one) { return one.request.process; });
  }

  void look_at(Running& one) const {
    const auto renumber = [&](TestIndex& test) {
      test = static_cast<TestIndex>(std::ranges::lower_bound(tests_, test) - tests_.begin());
    };
    ProcessOutcome& outcome = one.so_far = one.process->outcome();
    for (TestRun& run : outcome.runs) {
      renumber(run.test);
      if (run.dropped_by) renumber(*run.dropped_by);
    }
    for (auto& set_up : outcome.failed_set_ups) std::ranges::for_each(set_up.tests, renumber);
    outcome.startup_seconds = how_->startup_seconds;
    outcome.test_seconds = 0.3 * static_cast<double>(outcome.runs.size());
  }

  const Script* script_;
  std::vector<TestIndex> tests_;
  const Simulation* how_;
  Machine* machine_;
  std::mt19937 random_;
  std::vector<Running> running_;
  std::size_t steps_ = 0;
  int signal_ = 0;
};

inline Results results_of(const std::vector<Event>& events) {
  Fold fold;
  for (const Event& event : events) fold.add(event);
  return std::move(fold).finish();
}

class ScriptedRun : private EventSink {
 public:
  explicit ScriptedRun(Script to_run, Simulation simulation = {})
      : script(std::move(to_run)), how_(std::move(simulation)) {
    std::vector<TestIndex> all(script.tests.size());
    std::iota(all.begin(), all.end(), 0);
    execute(all, {}, "");
    results = results_of(events);
  }

  // As `sanrun rerun` and `sanrun merge` do.
  void rerun_and_merge() {
    const std::vector<Case> cases = choose_cases(results, {});
    std::vector<std::vector<TestIndex>> batches = batches_for(cases);
    std::set<TestIndex> chosen;
    for (const Case& one : cases) chosen.insert(one.alone.begin(), one.alone.end());
    for (const auto& batch : batches) chosen.insert(batch.begin(), batch.end());
    if (chosen.empty()) return;
    for (auto& batch : batches) {
      for (TestIndex& test : batch)
        test = static_cast<TestIndex>(std::distance(chosen.begin(), chosen.find(test)));
    }
    how_.stop_at_step.reset();
    how_.policy.red_may_be_excused = true;
    events.insert(events.begin(), MergeStarted{.runs = 2});
    execute({chosen.begin(), chosen.end()}, std::move(batches), "first");
    results = results_of(events);
  }

  // A word a test.
  std::string statuses() const {
    std::string words;
    for (const TestResult& test : results.tests)
      words.append(words.empty() ? "" : " ").append(name_of(test.status()));
    return words;
  }
  const Verdict& verdict(TestIndex test) const { return results.tests.at(test).verdict(); }
  int exit_code() const { return gate_of(results).exit_code; }
  std::size_t launches() const { return machine.processes.size(); }
  std::size_t times_run(TestIndex test) const { return results.tests.at(test).attempts().size(); }

  Script script;
  Machine machine;
  std::vector<Event> events;
  Results results;

 private:
  void record(const Event& event) override { events.push_back(event); }

  void execute(const std::vector<TestIndex>& tests, std::vector<std::vector<TestIndex>> batches,
               const std::string& rerun_of) {
    std::vector<TestCase> cases;
    cases.reserve(tests.size());
    for (const TestIndex test : tests) cases.push_back({.name = script.name_of(test)});
    RunStarted start{.unix_time = rerun_of.empty() ? 1 : 2,
                     .tests_in_all_shards = tests.size(),
                     .run_id = rerun_of.empty() ? "first" : "second",
                     .rerun_of = rerun_of,
                     .retries = how_.policy.retries,
                     .holds_whole_processes = true};
    if (!how_.known.empty()) start.known = {{.tests = how_.known, .reason = "known"}};
    record(start);
    record(BinarySelected{.name = "bin", .tests = cases});
    if (how_.baseline && rerun_of.empty())
      record_baseline(*how_.baseline, [&](const Event& event) { record(event); });

    std::vector<Target> targets(1);
    targets[0] = {.name = "bin",
                  .entry = {.program = "bin"},
                  .adapter = adapter_for(Framework::gtest),
                  .probe_narrows_selection = true,
                  .tests = TestList(std::move(cases), 0)};
    if (how_.uses_probe) targets[0].probed_environment.emplace();
    ExecutionSettings settings{.jobs = how_.jobs,
                               .isolates_tests = how_.isolates_tests,
                               .policy = how_.policy,
                               .given_batches = {{0, std::move(batches)}}};
    settings.policy.red_may_be_excused |= !how_.known.empty() || how_.baseline;
    ScriptedLauncher launcher(script, tests, how_, machine);
    Workers workers(launcher, how_.jobs);
    try {
      Execution(targets, workers, *this, settings).run();
      record(RunEnded{.signal = launcher.stop_signal()});
    } catch (const ScriptedLauncher::Killed&) {
      return;
    }
  }

  Simulation how_;
};

}  // namespace sanrun
