// What a process was doing at each moment, from its framework's events: a row of phases, and a TestRun
// for each test that started.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "frameworks/events.hpp"
#include "model/outcome.hpp"
#include "observe/output_log.hpp"

namespace sanrun {

struct Phase {
  enum class Kind : std::uint8_t {
    start_up,
    global_set_up,
    suite_set_up,
    test,
    other_test,  // one that is no part of this run
    shared,      // by several tests
    after_test,  // the suite's tear-down, if it was the last
    outside_suites,
    after_end,
    unplaced,  // the process was already being ended, or is one of several
  };
  Kind kind = Kind::start_up;
  std::uint32_t index = 0;       // of the run or the unselected run for a test, else of the suite
  std::uint32_t repetition = 0;  // of a test, from 1; 0 unless the process was asked to repeat

  bool operator==(const Phase&) const = default;
  bool is_any_test() const { return kind == Kind::test || kind == Kind::other_test; }
  bool is_fixture_of_suite() const { return kind == Kind::suite_set_up || kind == Kind::after_test; }
};

struct SuiteRecord {
  std::string name;
  std::size_t first_run = 0;
  std::size_t end_run = 0;
  std::string set_up_remarks;
  std::string tear_down_remarks;
  std::optional<bool> passed;
  bool set_up_has_failed = false;      // surely, where a remark alone may be a skip's
  bool has_failed_repetition = false;  // of a test whose run is in the suite's first record
  bool is_torn_down = false;
  bool holds_device_objects = false;
};

// Of a test that is no part of this run. It has no index, and its findings are among those outside tests.
struct UnselectedRun {
  std::string name;
  TestRun run;
  std::optional<std::size_t> suite;
  LogSpan span;
};

class Timeline {
 public:
  struct NamedTest {
    std::optional<TestIndex> index;  // none if it is no part of this run
    bool was_asked_for = false;
  };
  using Lookup = std::function<NamedTest(std::string_view)>;

  Timeline(ProcessNumber process, Lookup lookup, OutputLog& log);

  void expect_runs(std::size_t count) { outcome_.runs.reserve(count); }
  // The process was asked to repeat its tests, so each turn of a test is counted.
  void count_repetitions() { counts_repetitions_ = true; }
  bool counts_repetitions() const { return counts_repetitions_; }
  // Notes which repetition of a test has gone wrong.
  void mark_red(Phase phase);
  // The process is one test, from its launch to its end.
  void begin_as_test(TestIndex test);
  // The new phase is like the last, until an event says what it is.
  void open_phase(double now);
  // The same, but the test's output and its time limit go on too.
  void prolong_phase() { phases_.push_back(frozen_at_ ? Phase{Phase::Kind::unplaced} : phases_.back()); }
  // Where the first test seems to start with the process.
  void assume_start_up(double seconds) { assumed_start_up_ = seconds; }
  void take(const FrameworkEvent& event, double now);
  // For the test that ends next.
  void tell_skipped(bool skipped) { next_end_is_skip_ = skipped; }
  // The process is being ended. Whatever it still gets done does not count.
  void freeze() { frozen_at_ = frozen_at_.value_or(phases_.size() - 1); }
  // Its events are those of several processes: none so far counts, and no later one will.
  void give_up_placing();
  // The process has ended.
  void close(double now);

  Phase phase(std::size_t number) const;
  std::size_t current_phase_number() const { return phases_.size() - 1; }
  // Where the process stood when it ended or was frozen.
  Phase last_phase() const { return phases_[frozen_at_.value_or(phases_.size() - 1)]; }
  double phase_began() const { return phase_began_; }
  std::string suite_at(Phase phase) const;
  Place place_of(Phase phase) const;
  // Null outside tests.
  TestRun* run_at(Phase phase);

  ProcessOutcome& outcome() { return outcome_; }
  const ProcessOutcome& outcome() const { return outcome_; }
  std::size_t finished_runs() const;
  bool ran_other_tests() const { return ran_other_tests_; }
  // The first two are enough to tell whether a smaller batch could set its tests apart.
  const std::vector<TestIndex>& first_tests_asked_for() const { return first_tests_asked_for_; }
  std::vector<UnselectedRun>& unselected_runs() { return unselected_runs_; }
  std::size_t red_runs() const { return red_runs_; }
  void load_output(std::size_t run);
  // Empty outside tests.
  std::string output_of_test_at(Phase phase) const;
  // What the process printed in its last phase.
  std::string last_output() const;

  const std::vector<SuiteRecord>& suites() const { return suites_; }
  std::vector<SuiteRecord>& suites() { return suites_; }
  const std::string& global_set_up_remarks() const { return global_set_up_remarks_; }
  const std::string& global_tear_down_remarks() const { return global_tear_down_remarks_; }
  std::optional<bool> program_passed() const { return program_passed_; }

 private:
  Phase start_suite(const SuiteStarted& suite, double now);
  Phase start_test(const TestStarted& test, double now);
  std::vector<TestRun>::iterator earlier_run_of(TestIndex test);
  bool follows_red_repetition(Phase phase) const;
  void share_stretch();
  Phase reassign_stretch(const std::string& name);
  void add_remark(const Remark& remark);
  Phase end_test(const TestEnded& end, double now);
  Phase end_suite(const SuiteEnded& end);
  void end_outer_suite(const OuterSuiteEnded& end);
  Phase end_program(const ProgramEnded& end);
  void end_stretch();
  void end_assumed_start_up(double now);
  Phase in_current_suite(Phase::Kind kind) const;

  Lookup lookup_;
  OutputLog* log_;
  ProcessOutcome outcome_;
  std::vector<LogSpan> spans_;  // one for each run
  std::vector<UnselectedRun> unselected_runs_;
  std::vector<TestIndex> first_tests_asked_for_;
  std::vector<Phase> phases_{Phase{}};
  std::vector<SuiteRecord> suites_;
  std::string global_set_up_remarks_;
  std::string global_tear_down_remarks_;
  std::optional<bool> program_passed_;
  std::optional<bool> next_end_is_skip_;
  std::optional<std::size_t> frozen_at_;
  TestIndex highest_test_ = 0;
  std::unordered_map<TestIndex, std::size_t> run_positions_;  // filled only once tests come out of order
  bool counts_repetitions_ = false;
  struct TestStart {
    std::size_t phase_number = 0;
    double seconds = 0;
    std::optional<std::size_t> earlier_findings;  // if it has run before in this process
  };
  TestStart last_start_;
  double assumed_start_up_ = 0;
  LogSpan last_span_;
  double phase_began_ = 0;
  std::size_t red_runs_ = 0;
  bool ran_other_tests_ = false;
};

}  // namespace sanrun
