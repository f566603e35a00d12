#include "journal/results.hpp"

#include <algorithm>

namespace sanrun {

void TestCounts::add(const Verdict& verdict) {
  if (verdict.flaky) ++flaky;
  switch (verdict.status) {
    case Status::passed:
      ++passed;
      break;
    case Status::skipped:
      ++skipped;
      break;
    case Status::not_run:
      ++not_run;
      break;
    case Status::failed:
      ++failed;
      break;
    case Status::crashed:
      ++crashed;
      break;
    case Status::timeout:
      ++timeout;
      break;
  }
}

std::string Results::id_of(const TestResult& test) const {
  return test_id(binaries.at(test.binary()).name, test.name());
}

std::vector<TestIndex> Results::red_without_finding() const {
  const auto is_known = [&](const std::string& id) { return finding_positions.contains(id); };
  std::vector<TestIndex> red;
  for (TestIndex index = 0; index < tests.size(); ++index) {
    const Verdict& verdict = tests[index].verdict();
    if (is_red(verdict.status) && std::ranges::none_of(verdict.findings, is_known)) red.push_back(index);
  }
  return red;
}

const FindingResult* Results::finding(const std::string& id) const {
  const auto found = finding_positions.find(id);
  return found == finding_positions.end() ? nullptr : &findings.at(found->second);
}

const ProcessStarted* Results::process(ProcessNumber number) const {
  const auto found = processes.find(number);
  return found == processes.end() ? nullptr : &found->second;
}

}  // namespace sanrun
