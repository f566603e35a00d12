#include "rerun/cases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "gate/unwitnessed.hpp"
#include "model/batch.hpp"
#include "model/error.hpp"
#include "report/finding_text.hpp"
#include "text/name_filter.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"
#include "text/suggestion.hpp"

namespace sanrun {
namespace {

class CaseChooser {
 public:
  explicit CaseChooser(const Results& earlier) : earlier_(&earlier) {}

  std::vector<Case> take() { return std::move(cases_); }

  void add_failures() {
    std::map<BinaryIndex, std::vector<TestIndex>> not_run;
    for (TestIndex index = 0; index < earlier_->tests.size(); ++index) {
      const TestResult& test = earlier_->tests[index];
      if (is_red(test.status())) add_test(index);
      if (test.status() == Status::not_run) not_run[test.binary()].push_back(index);
    }
    for (const FindingResult& found : earlier_->findings) {
      if (!found.finding.is_advisory) add_unblamed(found);
    }
    for (const ProblemResult& result : earlier_->problems) add_problem(result.problem);
    for (auto& [binary, tests] : not_run) {
      cases_.push_back({.title = count_of(tests.size(), "test") + " that did not run",
                        .binary = binary,
                        .alone = std::move(tests)});
    }
    const bool was_cut_off = !earlier_->is_merged && (!earlier_->end || earlier_->end->signal != 0);
    add_unfinished_processes();
    if (cases_.empty() && was_cut_off) add_endings();
  }

  // A name that looks like a glob is first taken as it is.
  void add_named_tests(const std::string& pattern) {
    for (const bool is_glob : {false, true}) {
      const auto matches = [&](const std::string& text) {
        return is_glob ? glob_matches(pattern, text) : pattern == text;
      };
      bool has_match = false;
      for (TestIndex index = 0; index < earlier_->tests.size(); ++index) {
        const TestResult& test = earlier_->tests[index];
        if (!matches(test.name()) && !matches(earlier_->id_of(test))) continue;
        has_match = true;
        add_test(index);
      }
      if (has_match) return;
    }
    throw UsageError(fmt::format("--test '{}' matches no test of that run; its results.json has their ids",
                                 printable_line(pattern)));
  }

  void add_named_finding(const std::string& typed) {
    const std::string start = lower_case(trim(typed));
    std::vector<std::string> ids;
    std::vector<std::string> matches;
    for (const FindingResult& found : earlier_->findings) {
      ids.push_back(found.finding.id);
      if (!start.empty() && ids.back().starts_with(start)) matches.push_back(ids.back());
    }
    if (ids.empty()) throw UsageError("--finding: that run has no findings");
    if (matches.empty()) throw UsageError("--finding: " + unknown_name("finding", start, ids));
    if (matches.size() > 1) {
      throw UsageError(
          fmt::format("--finding {} could be {}; give more of the id", start, join(matches, " or ")));
    }
    const FindingResult& found = *earlier_->finding(matches.front());
    for (const TestIndex test : found.tests) add_test(test, &found.finding);
    add_unblamed(found);
  }

  void add_shard(std::uint32_t shard) {
    std::set<std::uint32_t> held;
    std::vector<bool> is_taken(earlier_->tests.size());
    for (const auto& [number, process] : earlier_->processes) {
      if (process.purpose != Purpose::batch || process.tests.empty()) continue;
      // What a crash left over comes again by itself.
      if (earlier_->run_of(process.binary).shard != shard || is_taken[process.tests.front()]) continue;
      for (const TestIndex test : process.tests) is_taken[test] = true;
      cases_.push_back(
          {.title = fmt::format("process {}", number), .binary = process.binary, .company = process.tests});
    }
    for (BinaryIndex index = 0; index < earlier_->binaries.size(); ++index) {
      held.insert(earlier_->run_of(index).shard);
      if (earlier_->run_of(index).shard != shard) continue;
      Case rest{.title = "the tests that were in no batch", .binary = index};
      for (TestIndex test = binary(index).first_test; test < binary(index).end_test; ++test) {
        if (!is_taken[test]) rest.alone.push_back(test);
      }
      if (!rest.alone.empty()) cases_.push_back(std::move(rest));
    }
    if (!held.contains(shard)) {
      std::vector<std::string> numbers;
      numbers.reserve(held.size());
      for (const std::uint32_t number : held) numbers.push_back(std::to_string(number));
      throw UsageError(fmt::format("--shard {}: that folder holds {}", shard,
                                   held.empty() ? "no tests" : "only shard " + join(numbers, ", ")));
    }
    for (const ProblemResult& result : earlier_->problems) {
      const auto index = result.problem.binary;
      if (index && !has_tests(*index) && earlier_->run_of(*index).shard == shard) add_problem(result.problem);
    }
  }

 private:
  const BinaryResult& binary(BinaryIndex index) const { return earlier_->binaries.at(index); }
  bool has_tests(BinaryIndex index) const { return binary(index).first_test < binary(index).end_test; }

  // A process that sanrun stopped runs on as it would have. Of any other, the passes need their witness.
  void add_unfinished_processes() {
    Unwitnessed unwitnessed = unwitnessed_passes(*earlier_);
    const auto is_left = [&](TestIndex test) { return earlier_->tests[test].status() == Status::not_run; };
    for (const auto& [number, process] : earlier_->processes) {
      const auto end = earlier_->process_ends.find(number);
      const bool was_stopped =
          end == earlier_->process_ends.end() || end->second.ending == ProcessEnded::Ending::stopped;
      Case one{.title = fmt::format("the end of process {}", number), .binary = process.binary};
      if (was_stopped && (unwitnessed.contains(number) || std::ranges::any_of(process.tests, is_left))) {
        one.together = process.tests;
        std::ranges::sort(one.together);
      } else {
        one.together = std::move(unwitnessed[number]);
      }
      if (!one.together.empty()) cases_.push_back(std::move(one));
    }
  }

  // Every test has passed, but only a run that ends has a verdict.
  void add_endings() {
    for (BinaryIndex index = 0; index < earlier_->binaries.size(); ++index) {
      if (!has_tests(index)) continue;
      cases_.push_back({.title = "the end of a run that was cut off",
                        .binary = index,
                        .alone = {binary(index).end_test - 1}});
    }
  }

  std::span<const TestIndex> tests_of(ProcessNumber number) const {
    const ProcessStarted* const process = earlier_->process(number);
    return process != nullptr ? std::span(process->tests) : std::span<const TestIndex>();
  }

  // The last process in which it was red has the fewest other tests.
  const ProcessStarted* process_that_shows(const TestResult& test) const {
    const ProcessStarted* last = nullptr;
    for (const Attempt& attempt : test.attempts()) {
      if (is_red(attempt.status) &&
          std::ranges::count(test.verdict().cleared, attempt.process, &Clearing::process) == 0)
        last = earlier_->process(attempt.process);
    }
    return last;
  }

  std::span<const TestIndex> company_of(TestIndex index) const {
    const TestResult& test = earlier_->tests[index];
    const ProcessStarted* const process = test.may_need_earlier_tests() ? process_that_shows(test) : nullptr;
    if (process == nullptr) return {};
    return earlier_->tests_up_to(*process, index);
  }

  void add_processes_beside(const ProcessStarted& own) {
    const auto end_of = [&](ProcessNumber number) {
      const auto end = earlier_->process_ends.find(number);
      return end == earlier_->process_ends.end() ? earlier_->seconds : end->second.at_seconds;
    };
    for (const auto& [number, other] : earlier_->processes) {
      const bool was_beside = other.binary == own.binary &&
                              earlier_->run_with(number) == earlier_->run_with(own.process) &&
                              other.at_seconds < end_of(own.process) && own.at_seconds < end_of(number);
      if (was_beside && number != own.process && !other.tests.empty() &&
          processes_added_.insert(number).second)
        cases_.push_back(
            {.title = fmt::format("process {}", number), .binary = own.binary, .company = other.tests});
    }
  }

  void add_test(TestIndex index, const Finding* finding = nullptr) {
    if (!added_.insert(index).second) return;
    const TestResult& test = earlier_->tests[index];
    for (const std::string& id : test.verdict().findings) {
      const FindingResult* const found = earlier_->finding(id);
      if (finding == nullptr && found != nullptr) finding = &found->finding;
    }
    cases_.push_back({.title = fmt::format("{} ({})", earlier_->id_of(test),
                                           finding != nullptr ? describe(*finding) : name_of(test.status())),
                      .binary = test.binary(),
                      .subject = index,
                      .finding = finding,
                      .alone = {index},
                      .company = company_of(index)});
    if (const ProcessStarted* process =
            test.verdict().only_beside_others ? process_that_shows(test) : nullptr)
      add_processes_beside(*process);
  }

  // Any test of the process may have a part in it, unless it came before them all.
  void add_outside_tests(Case one, const std::string& suite, ProcessNumber process, bool is_in_start_up) {
    const auto is_in_suite = [&](TestIndex test) {
      const std::string& name = earlier_->tests[test].name();
      return name.starts_with(suite + ".") || name.starts_with(suite + "/");
    };
    one.company = tests_of(process);
    if (const auto first = std::ranges::find_if(one.company, is_in_suite); first != one.company.end()) {
      one.company = {first, std::find_if_not(first, one.company.end(), is_in_suite)};
    }
    if (is_in_start_up && !one.company.empty()) one.alone = {std::exchange(one.company, {}).front()};
    if (one.tests().empty() && has_tests(one.binary)) one.alone = {binary(one.binary).first_test};
    cases_.push_back(std::move(one));
  }

  void add_unblamed(const FindingResult& found) {
    Case one{.title = fmt::format("{} [{}]", describe(found.finding), found.finding.id),
             .binary = found.binary,
             .finding = &found.finding};
    if (!found.outside_tests.empty()) {
      const FindingSighted& sighting = found.outside_tests.front();
      one.binary = sighting.binary;
      add_outside_tests(one, sighting.place.suite, sighting.process,
                        sighting.place.kind == Place::Kind::start_up);
    } else if (found.tests.empty() && !found.allocated_during.empty()) {
      one.binary = found.allocated_during.front().binary;
      add_outside_tests(one, "", found.allocated_during.front().process, false);
    } else if (found.tests.empty()) {
      add_outside_tests(one, "", 0, false);
    }
  }

  void add_problem(const ProblemSeen& problem) {
    if (!problem.binary) return;
    const bool is_failure = problem.kind == ProblemSeen::Kind::failure;
    add_outside_tests({.title = problem.title, .binary = *problem.binary, .problem = &problem},
                      problem.place.suite, is_failure ? problem.process.value_or(0) : 0, false);
  }

  const Results* earlier_;
  std::vector<Case> cases_;
  std::set<TestIndex> added_;
  std::set<ProcessNumber> processes_added_;
};

bool is_start_of(const std::vector<TestIndex>& whole, const std::vector<TestIndex>& start) {
  return std::ranges::mismatch(whole, start).in2 == start.end();
}

void require_one_setting(const Results& earlier, const std::vector<Case>& cases) {
  std::set<std::string> scopes;
  for (const Case& one : cases) {
    const RunStarted& run = earlier.run_of(one.binary);
    scopes.insert(fmt::format("{} on {}", run.suite.empty() ? "tests" : run.suite,
                              run.arch.empty() ? "no GPU" : run.arch));
  }
  if (scopes.size() < 2) return;
  throw UsageError(
      fmt::format("these are from runs with different settings: {}; choose one with --arch or --test",
                  join({scopes.begin(), scopes.end()}, ", ")));
}

}  // namespace

std::vector<Case> choose_cases(const Results& earlier, const CaseFilter& wanted) {
  CaseChooser chooser(earlier);
  if (wanted.shard) chooser.add_shard(*wanted.shard);
  for (const std::string& id : wanted.findings) chooser.add_named_finding(id);
  for (const std::string& pattern : wanted.tests) chooser.add_named_tests(pattern);
  if (wanted.failed || (!wanted.shard && wanted.findings.empty() && wanted.tests.empty()))
    chooser.add_failures();
  std::vector<Case> cases = chooser.take();
  if (wanted.arch) {
    const std::string arch = lower_case(trim(*wanted.arch));
    std::erase_if(cases, [&](const Case& one) { return earlier.run_of(one.binary).arch != arch; });
    if (cases.empty())
      throw UsageError(fmt::format("--arch {}: none of what is chosen ran on that GPU", arch));
  }
  require_one_setting(earlier, cases);
  return cases;
}

std::vector<std::vector<TestIndex>> batches_for(const std::vector<Case>& cases) {
  // Many victims of one process each name all the tests before them.
  std::map<const TestIndex*, std::size_t> longest;
  for (const Case& one : cases) {
    longest[one.company.data()] = std::max(longest[one.company.data()], one.company.size());
  }
  std::vector<std::vector<TestIndex>> batches;
  std::map<TestIndex, std::size_t> batch_of;
  for (const Case& one : cases) {
    const auto company = std::span(one.company.data(), std::exchange(longest[one.company.data()], 0));
    std::set<TestIndex> joined(company.begin(), company.end());
    for (const TestIndex test : company) {
      const auto other = batch_of.find(test);
      if (other == batch_of.end()) continue;
      joined.insert(batches[other->second].begin(), batches[other->second].end());
      batches[other->second].clear();
    }
    for (const TestIndex test : joined) batch_of[test] = batches.size();
    batches.emplace_back(joined.begin(), joined.end());
  }
  std::erase_if(batches, [](const std::vector<TestIndex>& batch) { return batch.empty(); });
  // A batch that holds a witness's tests goes on to their end, or gets a witness of its own.
  for (const Case& one : cases) {
    if (one.together.empty()) continue;
    std::erase_if(batches, [&](const std::vector<TestIndex>& batch) {
      return batch.size() < one.together.size() && is_start_of(one.together, batch);
    });
    if (std::ranges::none_of(
            batches, [&](const std::vector<TestIndex>& batch) { return is_start_of(batch, one.together); }))
      batches.push_back(one.together);
  }
  return batches;
}

}  // namespace sanrun
