#include "rerun/unseen_ends.hpp"

#include <set>
#include <string_view>
#include <utility>

#include "frameworks/adapter.hpp"

namespace sanrun {

std::map<BinaryIndex, std::vector<TestIndex>> tests_with_unseen_ends(const Results& results) {
  std::map<BinaryIndex, char> separators;  // none for a plain program, whose pass waits for its end
  for (BinaryIndex index = 0; index < results.binaries.size(); ++index) {
    if (const auto adapter = adapter_for(results.binaries[index].entry.framework.value_or(Framework::gtest)))
      separators[index] = adapter->traits().suite_separator;
  }
  std::set<std::pair<BinaryIndex, std::string_view>> seen;
  const auto is_first_of_its_suite = [&](const TestResult& test) {
    const auto separator = separators.find(test.binary());
    if (separator == separators.end()) return false;
    const std::string_view name = test.name();
    return seen.emplace(test.binary(), name.substr(0, name.rfind(separator->second) + 1)).second;
  };

  for (const auto& [number, end] : results.process_ends) {
    const ProcessStarted* const process = results.process(number);
    if (process == nullptr || !end.has_reached_the_end) continue;
    for (const TestIndex test : process->tests) is_first_of_its_suite(results.tests.at(test));
  }
  std::map<BinaryIndex, std::vector<TestIndex>> tests;
  for (TestIndex index = 0; index < results.tests.size(); ++index) {
    const TestResult& test = results.tests[index];
    if ((test.status() == Status::passed || test.status() == Status::skipped) && test.process() != 0 &&
        is_first_of_its_suite(test))
      tests[test.binary()].push_back(index);
  }
  return tests;
}

}  // namespace sanrun
