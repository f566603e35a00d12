// Phrases that several reports share. They hold raw names: each format makes them safe in its own way.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "journal/results.hpp"

namespace sanrun {

// "0.4 s", "12 min 05 s", "2 h 10 min".
std::string format_duration(double seconds);

// The binary's name, with its GPU where a merged result has several.
std::string binary_label(const Results& results, BinaryIndex binary);
// The test's name, or its id where the run has several binaries; with its GPU likewise.
std::string test_label(const Results& results, TestIndex test);
// "Gemm.Split, Gemm.Join and 3 more".
std::string describe_tests(const Results& results, const std::vector<TestIndex>& tests,
                           std::size_t most_named);
// "shard 2/4 (from SHARD_INDEX), 250 of 1000 tests", or with no shards "run of 1000 tests".
std::string describe_shard(const Results& results);
// "240 passed, 8 failed, 2 not run".
std::string describe_counts(const Results& results);
// Nothing for a run that came to its own end.
std::optional<std::string> describe_early_end(const Results& results);

// Where a finding showed, a phrase each: "in Gemm.Split, Gemm.Join", "allocated during Cache.Fill".
std::vector<std::string> describe_places(const Results& results, const FindingResult& finding,
                                         std::size_t most_named);
// The problem's title, with its binary.
std::string describe_problem(const Results& results, const ProblemResult& problem);

// " (known: bug 123)", to follow what it excuses; empty for none.
std::string excuse_note(const std::optional<Excuse>& excuse);
std::string describe_skip(std::string_view suite, std::string_view arch, std::string_view reason);
// Why the gate differs from the verdict, or why the suite ran nothing.
std::optional<std::string> describe_gate(const Results& results);
// A line each for what is new, known and fixed; none without a baseline.
std::vector<std::string> describe_baseline(const Results& results);
// A sentence for each [[known]] with tests that pass.
std::vector<std::string> describe_known_passes(const Results& results);

// Of a red test's attempts, the one that shows best why it is red; null where none is red.
const Attempt* telling_attempt(const std::vector<Attempt>& attempts, Status status);
// A failed assertion explains itself. For a crash, a hang or a plain program, the last output is the clue.
bool is_told_by_output(const Results& results, const TestResult& test, const Attempt& attempt);
// The last lines of that output; empty for a test that needs none.
std::string last_output(const Results& results, const TestResult& test);
// One sentence, where the attempts do not explain the status.
std::string reason_of(const Results& results, const Verdict& verdict);
// Why a test is not green, on one short line.
std::string headline(const Results& results, const TestResult& test);
// What the verdict adds to the status: "passes alone", "not confirmed".
std::string qualifier(const Verdict& verdict);

}  // namespace sanrun
