#include "journal/gate.hpp"

#include <algorithm>

#include "model/enum_names.hpp"
#include "model/error.hpp"

namespace sanrun {
namespace {

RunVerdict verdict_of(const Results& results) {
  const bool has_failure = std::ranges::any_of(results.problems, [](const ProblemResult& result) {
    return result.problem.kind == ProblemSeen::Kind::failure;
  });
  const bool has_finding = std::ranges::any_of(
      results.findings, [](const FindingResult& found) { return !found.finding.is_advisory; });
  if (results.counts.red() > 0 || has_finding || has_failure) return RunVerdict::failed;
  const bool ran_to_its_end = results.end && results.end->signal == 0;
  if (results.counts.not_run > 0 || !results.problems.empty() || !ran_to_its_end) {
    return RunVerdict::incomplete;
  }
  return RunVerdict::passed;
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

Gate gate_of(const Results& results) {
  const RunVerdict verdict = verdict_of(results);
  return {.verdict = verdict, .gate = verdict, .exit_code = exit_code_of(verdict, results.end)};
}

}  // namespace sanrun
