// The outcome of a run, as every report reads it. A Fold makes it from the run's events.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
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

  bool gates() const { return !finding.is_advisory && !excuse; }
};

struct ProblemResult {
  ProblemSeen problem;  // as first seen
  std::size_t times = 0;
  std::optional<Excuse> excuse;
};

struct SuppressionResult {
  SuppressionRule rule;  // with no file where the binary brought it along
  std::uint64_t hits = 0;
  std::uint64_t bytes = 0;
};

struct TestCounts {
  std::size_t passed = 0;
  std::size_t skipped = 0;
  std::size_t not_run = 0;
  std::size_t failed = 0;
  std::size_t crashed = 0;
  std::size_t timeout = 0;
  std::size_t flaky = 0;  // among the passed

  void add(const Verdict& verdict);
  std::size_t red() const { return failed + crashed + timeout; }
};

struct Results {
  RunStarted run;
  std::optional<RunEnded> end;  // none for a run that was cut off
  double seconds = 0;
  std::vector<BinaryResult> binaries;
  std::vector<TestResult> tests;
  TestCounts counts;
  std::map<TestIndex, Excuse> excused_tests;                   // all are red
  std::map<std::string, std::vector<TestIndex>> known_passes;  // by the place of their [[known]]
  std::map<ProcessNumber, ProcessStarted> processes;
  std::map<ProcessNumber, ProcessEnded> process_ends;  // none for a process that was cut off
  std::vector<FindingResult> findings;                 // in the order in which they were found
  std::map<std::string, std::size_t, std::less<>> finding_positions;
  std::vector<ProblemResult> problems;
  std::vector<SuppressionResult> suppressions;
  std::vector<std::string> warnings;

  std::string id_of(const TestResult& test) const;
  std::optional<Excuse> excuse_of(TestIndex test) const;
  // Those that gate come first.
  std::vector<TestIndex> red_without_finding() const;
  // These two give null for one that the journal does not hold.
  const FindingResult* finding(const std::string& id) const;
  const ProcessStarted* process(ProcessNumber number) const;
};

}  // namespace sanrun
