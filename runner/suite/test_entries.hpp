// Turns one [[test]] into the entries that it stands for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ctest/entries.hpp"
#include "suite/expander.hpp"
#include "suite/tiers.hpp"

namespace sanrun {

// What the suite, the GPU and the flags add to a test.
struct TestContext {
  const TestSettings* category = nullptr;
  std::optional<Tier> tier;
  Entry base;  // its variables come before the test's own, and its filters and arguments after them
  std::vector<VariableChange> last_variables;
  CtestRequest ctest_flags;
  CtestNotes* ctest_notes = nullptr;
};

// Throws UsageError.
std::vector<Entry> entries_of_test(const SuiteTest& test, const TestContext& context, Expander& expander);

}  // namespace sanrun
