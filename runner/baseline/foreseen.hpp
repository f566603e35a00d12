// Whether a failure is expected, as far as that shows while the tests still run. It decides only whether a
// run stops early; excuses.hpp decides what gates.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "baseline/baseline.hpp"
#include "model/outcome.hpp"

namespace sanrun {

bool is_named_by(const KnownFailure& known, const std::string& binary, const Entry& entry,
                 std::string_view test);

class ForeseenFailures {
 public:
  ForeseenFailures(const RunStarted& run, const std::optional<Baseline>& baseline);

  // `test` is empty for findings outside tests.
  bool include(const std::string& binary, const Entry& entry, std::string_view test,
               const TestRun& run) const;

 private:
  std::vector<KnownFailure> known_;
  std::multimap<std::string, BaselineHad> had_;  // by the test's id
};

}  // namespace sanrun
