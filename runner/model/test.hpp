// Tests, what each try of one gave (an attempt), and what was decided from the attempts (a verdict).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/source.hpp"

namespace sanrun {

using BinaryIndex = std::uint32_t;    // from 0, in the order of the BinarySelected events
using TestIndex = std::uint32_t;      // from 0, through all binaries' tests in that order
using ProcessNumber = std::uint32_t;  // from 1, in the order of launch

enum class Status : std::uint8_t { passed, skipped, not_run, failed, crashed, timeout };

std::string_view name_of(Status status);
std::optional<Status> status_named(std::string_view name);

constexpr bool is_red(Status status) { return status >= Status::failed; }

constexpr bool is_green(Status status) { return status <= Status::skipped; }

struct TestCase {
  std::string name;  // as its framework spells it in full: "Gemm.Split"
  std::string file;  // where it is defined, if the framework says
  int line = 0;
  bool disabled = false;
  bool operator==(const TestCase&) const = default;
};

// Unique in a run, and the same on every machine.
inline std::string test_id(std::string_view binary_name, std::string_view test_name) {
  return std::string(binary_name).append("::").append(test_name);
}

// A test's turns in a process that was asked to repeat it.
struct Repetitions {
  std::uint64_t count = 1;
  std::vector<std::uint64_t> red;  // from 1, ascending
  bool operator==(const Repetitions&) const = default;
};

struct Attempt {
  ProcessNumber process = 0;
  Status status = Status::not_run;
  double seconds = 0;
  std::optional<TestIndex> followed;  // for a red one: the first red test before it in that process
  std::vector<std::string> findings;  // ids
  bool may_be_skip = false;           // failed, or skipped itself: nothing told which
  bool failed_before_dying = false;
  // These three are bounded in size, hold any bytes, and are empty for a passed attempt.
  std::string message;      // the failed assertions, how the process died, or why the test skipped itself
  std::string report;       // the tools' text; where empty, each finding's own text stands for it
  std::string output;       // what the test printed
  Repetitions repetitions;  // the rest is of them all, or of the first red one
  SourceLines source;       // around the place that a failure's message opens with
  bool operator==(const Attempt&) const = default;
};

// Why a test's trouble in one process does not count against it. The gate checks each.
struct Clearing {
  enum class Cause : std::uint8_t {
    earlier_test,    // which is red, and without which the trouble is gone
    finding,         // its memory leaked, but through what came after it
    leak_by_chance,  // its memory leaked once, and never again
    sick_gpu,
    shared_gpu,
    retry,
    crowded_gpu,
  };
  ProcessNumber process = 0;
  Cause cause = Cause::earlier_test;
  std::optional<TestIndex> test;  // the earlier one, or the one that dropped the pointer
  bool operator==(const Clearing&) const = default;

  bool is_of_a_leak() const { return cause == Cause::finding || cause == Cause::leak_by_chance; }
};

struct Verdict {
  Status status = Status::not_run;
  bool confirmed = false;           // red by itself
  bool flaky = false;               // passed on a retry
  bool passes_alone = false;        // red only after other tests, or beside them
  bool only_beside_others = false;  // and each time, another process of its entry was running
  bool untried_alone = false;       // not yet red without the tests that it first followed
  std::optional<TestIndex> drops_memory_of;
  std::vector<std::string> findings;  // ids
  std::vector<Clearing> cleared;
  std::string reason;  // one sentence, where nothing above explains the status
  bool operator==(const Verdict&) const = default;
};

}  // namespace sanrun
