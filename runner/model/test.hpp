// Tests, what each try of one gave (an attempt), and what was decided from the attempts (a verdict).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sanrun {

using BinaryIndex = std::uint32_t;    // from 0, in the order of the BinarySelected events
using TestIndex = std::uint32_t;      // from 0, through all binaries' tests in that order
using ProcessNumber = std::uint32_t;  // from 1, in the order of launch

enum class Status : std::uint8_t { passed, skipped, not_run, failed, crashed, timeout };

std::string_view name_of(Status status);
std::optional<Status> status_named(std::string_view name);

constexpr bool is_red(Status status) { return status >= Status::failed; }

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

struct Attempt {
  ProcessNumber process = 0;
  Status status = Status::not_run;
  double seconds = 0;
  std::optional<TestIndex> followed;  // for a red one: the first red test before it in that process
  std::vector<std::string> findings;  // ids
  // These three are bounded in size, hold any bytes, and are empty for a passed attempt.
  std::string message;  // the failed assertions, how the process died, or why the test skipped itself
  std::string report;   // the tools' text; where empty, each finding's own text stands for it
  std::string output;   // what the test printed
  bool operator==(const Attempt&) const = default;
};

struct Verdict {
  Status status = Status::not_run;
  bool confirmed = false;             // red again in a recheck, or red as the first test of a process
  bool flaky = false;                 // passed on a retry
  bool passes_alone = false;          // red only after other tests
  std::vector<std::string> findings;  // ids
  std::string reason;                 // one sentence, where the attempts do not explain the status
  bool operator==(const Verdict&) const = default;
};

}  // namespace sanrun
