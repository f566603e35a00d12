// What a run's results come to, and so its exit code. A run is green only if the journal proves it: every
// test has a verdict, and neither the audit of each run nor unwitnessed.hpp has found a gap.
#pragma once

#include <cstdint>
#include <string_view>

#include "journal/results.hpp"

namespace sanrun {

enum class RunVerdict : std::uint8_t { passed, failed, incomplete };

std::string_view name_of(RunVerdict verdict);

struct Gate {
  RunVerdict verdict = RunVerdict::incomplete;  // what happened
  RunVerdict gate = RunVerdict::incomplete;     // what decides the exit code
  int exit_code = 0;
};

Gate gate_of(const Results& results);

// Results that would gate are missing. That can hold of a failed run too.
bool is_incomplete(const Results& results);

}  // namespace sanrun
