// What JUnit says about a test, or about something that belongs to no test. The text is still raw.
#pragma once

#include <string>
#include <vector>

#include "journal/results.hpp"
#include "report/rerun.hpp"

namespace sanrun {

struct JunitOutcome {
  std::string element;  // "failure", "error", "skipped", "rerunFailure" or "flakyFailure"
  std::string type;
  std::string message;
  std::string text;
};

struct JunitCase {
  std::string classname;
  std::string name;
  double seconds = 0;
  std::vector<JunitOutcome> outcomes;
  std::string out;
  std::string err;
};

JunitCase junit_case_of(const Results& results, const Reruns& reruns, TestIndex test);

// An error for whatever makes the exit code red and no test's case shows; skipped where that is known.
std::vector<JunitCase> junit_cases_outside_tests(const Results& results, const Reruns& reruns);

}  // namespace sanrun
