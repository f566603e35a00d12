#include "gate/unwitnessed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "text/strings.hpp"

namespace sanrun {
namespace {

// The first release journalled no witnesses. Its runs saw each tear-down once, if they came to their end.
Reach reach_of(const Results& results, ProcessNumber process) {
  const RunResult* const part = results.run_with(process);
  const RunStarted& start = part != nullptr ? part->start : results.run;
  const std::optional<RunEnded>& end = part != nullptr ? part->end : results.end;
  if (!start.holds_whole_processes) return end && end->signal == 0 ? Reach::whole : Reach::cut_off;
  const auto found = results.process_ends.find(process);
  return found == results.process_ends.end() ? Reach::cut_off : found->second.reach;
}

// A later run of the whole shard makes its own batches, and speaks for the tests that it has passed.
std::vector<Attempt> attempts_that_count(const Results& results, const TestResult& test) {
  std::vector<Attempt> attempts = test.attempts();
  const auto latest = std::find_if(attempts.rbegin(), attempts.rend(), [&](const Attempt& attempt) {
    const RunResult* const run = results.run_with(attempt.process);
    return is_green(attempt.status) && run != nullptr && run->start.rerun_of.empty();
  });
  if (latest == attempts.rend()) return attempts;
  const RunResult* const run = results.run_with(latest->process);
  attempts.erase(attempts.begin(), std::ranges::find_if(attempts, [&](const Attempt& attempt) {
                   return results.run_with(attempt.process) == run;
                 }));
  return attempts;
}

bool have_ended_together(const Results& results, const std::vector<TestIndex>& tests) {
  std::map<ProcessNumber, std::size_t> tests_in;
  for (const TestIndex test : tests) {
    for (const Attempt& attempt : results.tests[test].attempts()) ++tests_in[attempt.process];
  }
  return std::ranges::any_of(tests_in, [&](const auto& count) {
    return count.second == tests.size() && reach_of(results, count.first) != Reach::cut_off;
  });
}

}  // namespace

Unwitnessed unwitnessed_passes(const Results& results) {
  Unwitnessed cut_off;
  std::map<TestIndex, ProcessNumber> without_witness;
  for (TestIndex index = 0; index < results.tests.size(); ++index) {
    const TestResult& test = results.tests[index];
    if (is_red(test.status()) || !results.run_of(test).gates) continue;
    if (test.passed_at_once() && reach_of(results, test.process()) == Reach::whole) continue;
    bool has_witness = false;
    for (const Attempt& attempt : attempts_that_count(results, test)) {
      if (!is_green(attempt.status)) continue;
      const Reach reach = reach_of(results, attempt.process);
      has_witness = has_witness || reach == Reach::whole;
      if (reach == Reach::cut_off) cut_off[attempt.process].push_back(index);
      without_witness[index] = attempt.process;
    }
    if (has_witness) without_witness.erase(index);
  }
  std::erase_if(cut_off, [&](const auto& process) { return have_ended_together(results, process.second); });
  for (const auto& [process, tests] : cut_off) {
    for (const TestIndex test : tests) without_witness.erase(test);
  }
  for (const auto& [test, process] : without_witness) {
    std::vector<TestIndex>& tests = cut_off[process];
    tests.insert(std::ranges::upper_bound(tests, test), test);
  }
  return cut_off;
}

std::optional<ProblemSeen> gap_in_witnesses(const Results& results) {
  const Unwitnessed unwitnessed = unwitnessed_passes(results);
  if (unwitnessed.empty()) return std::nullopt;
  std::set<TestIndex> all;
  for (const auto& [process, tests] : unwitnessed) all.insert(tests.begin(), tests.end());
  const auto& [process, tests] = *unwitnessed.begin();
  return ProblemSeen{
      .kind = ProblemSeen::Kind::no_verdict,
      .title = fmt::format(
          "no witness for {}, such as {} in process {}: no process went on from those passes to its end",
          count_of(all.size(), "test"), results.id_of(results.tests[tests.front()]), process),
      .remedy = "Run them again with 'sanrun rerun' on this folder, and merge the two folders."};
}

}  // namespace sanrun
