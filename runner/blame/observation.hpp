// One process as blame reads it: which tests ran in what order, and what came of each. It is small, since a
// binary's are all kept until its verdicts are final.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/batch.hpp"
#include "model/outcome.hpp"

namespace sanrun {

// One test's turn in a process.
struct Step {
  TestIndex test = 0;
  Status status = Status::not_run;  // by the framework and the process's fate
  LeakCheck leak_check = LeakCheck::pending;
  bool has_error = false;  // a report other than a leak of its own memory
  bool leaks = false;
  bool was_clean_at_its_end = false;
  bool may_be_skip = false;
  bool has_recovered = false;  // it passed in a repetition after one that was red
  bool is_blocked = false;
  bool is_first_blocked = false;  // it stands for the set-up that failed
  bool may_end_process = false;   // the next test's death may have come in this one's last steps
  bool is_repeatable =
      false;  // the process lived through it, and through its suite's tear-down if that began

  bool fails() const { return is_red(status) || has_error; }
  bool looks_red() const { return fails() || leaks || leak_check == LeakCheck::suspected; }
  bool ends_process() const { return status == Status::crashed || status == Status::timeout; }
};

// Ascending and each once, as a batch needs them.
template <typename Wanted>
std::vector<TestIndex> tests_among(std::span<const Step> steps, Wanted wanted) {
  std::vector<TestIndex> tests;
  for (const Step& step : steps) {
    if (wanted(step)) tests.push_back(step.test);
  }
  std::ranges::sort(tests);
  tests.erase(std::ranges::unique(tests).begin(), tests.end());
  return tests;
}

struct Observation {
  ProcessNumber process = 0;
  std::vector<TestIndex> asked_for;
  LeakChecks leak_checks = LeakChecks::now_and_then;
  std::vector<Step> steps;
  std::size_t first_green = 0;  // the position of the first step that does not look red

  std::map<TestIndex, std::vector<std::string>> errors;  // finding ids, by test
  std::map<TestIndex, std::vector<std::string>> leaks;
  std::map<TestIndex, TestIndex> droppers;  // by the test that allocated
  std::map<TestIndex, std::string> reasons_not_run;

  std::vector<SuiteRun> suites;
  std::set<FindingInSuite> outside_findings;
  std::set<FindingInSuite> unproven_leaks;

  Reach reach = Reach::cut_off;
  Surroundings surroundings;
  bool was_stopped = false;
  bool is_ambiguous = false;
  bool hung_in_company = false;
  bool is_of_repeating_run = false;  // in which a test may well pass by chance
  bool is_shortened = false;         // as in Batch
  // Of each test that ended the process, how many repetitions it had lived through, if any.
  std::map<TestIndex, std::size_t> repetitions_survived;
};

using History = std::span<const Observation>;

// One test's step, with its process.
struct Run {
  const Observation* process = nullptr;
  std::uint32_t position = 0;

  const Step& step() const { return process->steps[position]; }
  const Step* previous() const { return position > 0 ? &process->steps[position - 1] : nullptr; }
  bool is_last() const { return position + 1 == process->steps.size(); }
  bool hung_in_company() const { return process->hung_in_company && is_last(); }
  bool was_let_down_by_gpu() const { return process->surroundings.was_let_down_by_gpu(); }
  // It tells the test's status, and all of its findings.
  bool gives_result() const;
};

// Visits each test with its runs, oldest first. It comes after the tests that ran before it, which need not
// be those that are listed before it.
void for_each_test(History history, const std::function<void(TestIndex, std::span<const Run>)>& visit);

// `outcome` is as complete_outcome() leaves it.
Observation observation_of(const Batch& batch, const ProcessOutcome& outcome);

}  // namespace sanrun
