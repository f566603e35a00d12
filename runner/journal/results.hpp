// The outcome of a run, as every report reads it. A Fold makes it from the run's events.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "journal/test_result.hpp"
#include "model/enum_names.hpp"
#include "model/events.hpp"

namespace sanrun {

struct BinaryResult {
  std::string name;
  std::string path;
  std::vector<std::string> arguments;
  TestIndex first_test = 0;
  TestIndex end_test = 0;
  double startup_seconds = 0;  // the shortest that a process with tests took
  Environment environment;     // what sanrun set
  // A merged result has a binary once for each shard.
  std::size_t run = 0;    // in Results::runs
  std::string id_prefix;  // "SUITE/" where two suites on one GPU have a binary of this name
  Entry entry;
  std::string fingerprint;
  std::string libraries_fingerprint;
};

// One of the runs in a merged result.
struct RunResult {
  RunStarted start;
  std::optional<RunEnded> end;
  double seconds = 0;
  std::size_t tests = 0;
  ProcessNumber processes_before = 0;  // its own are numbered on from there
  std::size_t split = 0;               // equal for the shards of one whole, and their reruns
  bool is_repeat = false;              // its tests are further attempts of an earlier run's
};

// What a comparison with a baseline gave. Whatever is red and not known is new.
struct Comparison {
  std::string folder;
  std::set<TestIndex> known_tests;
  std::set<std::string> known_findings;
  std::vector<TestIndex> fixed_tests;
  std::vector<Finding> fixed_findings;  // with no stacks or text
};

// Why something red does not gate.
struct Excuse {
  enum class Kind : std::uint8_t { known, non_gating };
  Kind kind = Kind::known;
  std::string reason;
};
inline constexpr EnumNames<Excuse::Kind, 2> excuse_kinds{{"known", "non-gating"}};

inline bool is_known(const std::optional<Excuse>& excuse) {
  return excuse && excuse->kind == Excuse::Kind::known;
}

struct FindingResult {
  Finding finding;  // its bytes and objects are those of the whole run
  BinaryIndex binary = 0;
  std::vector<TestIndex> tests;                  // those that are blamed for it
  std::vector<FindingSighted> allocated_during;  // one for each test that saw it and is not blamed
  std::vector<FindingSighted> outside_tests;     // one for each place
  std::optional<Excuse> excuse;
  std::set<TestIndex> excused_in;         // tests in which it does not gate, also where it does elsewhere
  std::vector<FindingSighted> sightings;  // all of them, as they came
  std::vector<ProcessNumber> loose_in;    // processes that reported it at no known time
  std::vector<BinaryIndex> found_in;      // one for each run that found it

  bool gates() const { return !finding.is_advisory && !excuse; }
};

struct ProblemResult {
  ProblemSeen problem;  // as first seen
  std::size_t times = 0;
  std::optional<Excuse> excuse;
  std::optional<std::size_t> run;  // in Results::runs; none for a problem of the merge itself
  bool is_gap_in_witnesses = false;
};

struct SuppressionResult {
  SuppressionRule rule;  // with no file where the binary brought it along
  std::uint64_t hits = 0;
  std::uint64_t bytes = 0;
  bool is_used = false;  // if only in a listing or a recheck
};

struct TestCounts {
  std::size_t passed = 0;
  std::size_t skipped = 0;
  std::size_t not_run = 0;
  std::size_t failed = 0;
  std::size_t crashed = 0;
  std::size_t timeout = 0;
  std::size_t flaky = 0;    // among the passed
  std::size_t cleared = 0;  // among the passed and the skipped

  void add(const TestResult& test);
  std::size_t red() const { return failed + crashed + timeout; }
};

inline Scope scope_of(const RunStarted& run) { return {run.suite, run.arch}; }
// "suite gemm on gfx90a".
std::string describe(const Scope& scope);

struct Results {
  RunStarted run;               // of a merged result: what its runs have in common
  std::optional<RunEnded> end;  // none for a run that was cut off
  double seconds = 0;
  std::vector<BinaryResult> binaries;
  std::vector<TestResult> tests;
  TestCounts counts;
  std::map<TestIndex, Excuse> excused_tests;                   // all are red
  std::map<std::string, std::vector<TestIndex>> known_passes;  // by the place of their [[known]]
  std::map<ProcessNumber, ProcessStarted> processes;
  std::map<ProcessNumber, ProcessEnded> process_ends;  // none for a process that was cut off
  std::vector<FindingResult> findings;                 // those that gate first, then as they were found
  std::map<std::string, std::size_t, std::less<>> finding_positions;
  std::vector<ProblemResult> problems;
  std::set<ProcessNumber> processes_with_problems;  // cleared ones too; not kept in a merge
  std::vector<SuppressionResult> suppressions;
  std::vector<std::string> warnings;
  bool is_merged = false;
  std::vector<RunResult> runs;        // only if merged
  bool has_several_binaries = false;  // of different names
  bool has_several_archs = false;
  std::optional<Comparison> baseline;

  // The run that a binary's tests are from: it has their arch, shard, working directory and rerun words.
  const RunStarted& run_of(BinaryIndex binary) const;
  const RunStarted& run_of(const TestResult& test) const { return run_of(test.binary()); }
  const RunStarted* run_of(const ProblemResult& problem) const;  // null for one of the merge itself
  const RunResult* run_with(ProcessNumber process) const;        // null unless merged
  // For a red test and a finding: "new" or "known", and empty without a baseline.
  std::string_view baseline_state(TestIndex test) const;
  std::string_view baseline_state(const FindingResult& found) const;
  std::string id_of(const TestResult& test) const;
  std::optional<Excuse> excuse_of(TestIndex test) const;
  // Those that gate come first.
  std::vector<TestIndex> red_without_finding() const;
  // These two give null for one that the journal does not hold.
  const FindingResult* finding(const std::string& id) const;
  const ProcessStarted* process(ProcessNumber number) const;
  // In their order; none for a process whose end the journal does not hold.
  std::span<const TestIndex> tests_started_in(ProcessNumber number) const;
  // The tests that ran before `last` in that process, and then `last` itself.
  std::span<const TestIndex> tests_up_to(const ProcessStarted& process, TestIndex last) const;
};

}  // namespace sanrun
