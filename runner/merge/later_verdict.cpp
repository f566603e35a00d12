#include "merge/later_verdict.hpp"

#include <algorithm>

namespace sanrun {

namespace {

Verdict deciding_verdict(const Verdict& earlier, const Verdict& later, LaterRun how) {
  if (is_red(later.status)) {
    Verdict verdict = later;
    for (const std::string& id : earlier.findings) {
      if (std::ranges::count(verdict.findings, id) == 0) verdict.findings.push_back(id);
    }
    verdict.confirmed = !later.passes_alone && (later.confirmed || earlier.confirmed);
    return verdict;
  }
  if (earlier.status == Status::not_run) return later;
  if (later.status != Status::passed) return earlier;
  if (!is_red(earlier.status)) return earlier.flaky ? earlier : later;

  Verdict verdict = earlier;
  if (!earlier.findings.empty()) {
    verdict.reason = "it passed in a later run, but a finding is never cleared";
  } else if (!how.has_same_program) {
    verdict.reason = "it passed in a later run, but of another build or with other arguments";
  } else if (!how.has_same_company) {
    verdict.reason = "it passed in a later run, but without the tests that ran before it";
  } else if (!earlier.passes_alone) {
    verdict = {.status = Status::passed, .flaky = true, .reason = "it was red, and passed in a later run"};
  }
  return verdict;
}

}  // namespace

Verdict verdict_after(const Verdict& earlier, const Verdict& later, LaterRun how) {
  Verdict verdict = deciding_verdict(earlier, later, how);
  verdict.cleared = earlier.cleared;
  verdict.cleared.insert(verdict.cleared.end(), later.cleared.begin(), later.cleared.end());
  return verdict;
}

}  // namespace sanrun
