// What must be run to show an earlier run's failures again.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "journal/results.hpp"

namespace sanrun {

struct CaseFilter {
  bool failed = false;
  std::vector<std::string> tests;     // names, ids or globs of them
  std::vector<std::string> findings;  // ids, or their beginnings
  std::optional<std::uint32_t> shard;
  std::optional<std::string> arch;
};

// One failure, and the tests that show it. It points into the earlier results.
struct Case {
  std::string title;
  BinaryIndex binary = 0;
  std::optional<TestIndex> subject;
  const Finding* finding = nullptr;
  const ProblemSeen* problem = nullptr;
  std::vector<TestIndex> alone;        // they may run in any process
  std::span<const TestIndex> company;  // they must run in one, as they did
  std::vector<TestIndex> together;     // they must run in one, and to its end; that shows no failure

  // None for a binary that never listed its tests.
  std::span<const TestIndex> tests() const { return company.empty() ? std::span(alone) : company; }
};

// Throws UsageError for a test, a finding or a shard that the results do not hold.
std::vector<Case> choose_cases(const Results& earlier, const CaseFilter& wanted);

// The cases' companies, joined where they share a test, in the order of the cases. Then their witnesses.
std::vector<std::vector<TestIndex>> batches_for(const std::vector<Case>& cases);

}  // namespace sanrun
