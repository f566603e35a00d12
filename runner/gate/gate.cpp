#include "gate/gate.hpp"

#include <algorithm>

#include "model/enum_names.hpp"
#include "model/error.hpp"

namespace sanrun {
namespace {

bool has_gaps(const Results& results, bool takes_excuses) {
  if (results.end && results.end->signal != 0) return true;
  const bool lacks_tests =
      results.counts.not_run > 0 && std::ranges::any_of(results.tests, [&](const TestResult& test) {
        return test.status() == Status::not_run && (!takes_excuses || results.run_of(test).gates);
      });
  const bool has_problem = std::ranges::any_of(results.problems, [&](const ProblemResult& result) {
    return result.problem.kind != ProblemSeen::Kind::failure && !(takes_excuses && result.excuse);
  });
  const bool is_cut_off = !results.end && (!takes_excuses || results.run.gates);
  return lacks_tests || has_problem || is_cut_off;
}

RunVerdict verdict_of(const Results& results, bool takes_excuses) {
  const bool has_failure = std::ranges::any_of(results.problems, [&](const ProblemResult& result) {
    return result.problem.kind == ProblemSeen::Kind::failure && !(takes_excuses && result.excuse);
  });
  const bool has_finding = std::ranges::any_of(results.findings, [&](const FindingResult& found) {
    return takes_excuses ? found.gates() : !found.finding.is_advisory;
  });
  const std::size_t excused = takes_excuses ? results.excused_tests.size() : 0;
  if (results.counts.red() > excused || has_finding || has_failure) return RunVerdict::failed;
  return has_gaps(results, takes_excuses) ? RunVerdict::incomplete : RunVerdict::passed;
}

int exit_code_of(RunVerdict gate, const std::optional<RunEnded>& end) {
  if (end && end->signal != 0) return exit_code::signal_base + end->signal;
  if (gate == RunVerdict::passed) return exit_code::passed;
  return gate == RunVerdict::failed ? exit_code::failed : exit_code::no_verdict;
}

}  // namespace

std::string_view name_of(RunVerdict verdict) {
  return EnumNames<RunVerdict, 3>{{"passed", "failed", "incomplete"}}.name_of(verdict);
}

bool is_incomplete(const Results& results) { return has_gaps(results, true); }

Gate gate_of(const Results& results) {
  const RunVerdict gate = verdict_of(results, true);
  return {.verdict = verdict_of(results, false), .gate = gate, .exit_code = exit_code_of(gate, results.end)};
}

}  // namespace sanrun
