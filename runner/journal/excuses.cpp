#include "journal/excuses.hpp"

#include <algorithm>

#include "text/name_filter.hpp"

namespace sanrun {
namespace {

class KnownFailures {
 public:
  explicit KnownFailures(const Results& results) : results_(&results) {}

  const KnownFailure* first_naming(TestIndex test) const {
    return first([&](const KnownFailure& known) { return names(known, test); });
  }

  const KnownFailure* of_test(TestIndex index) const {
    const KnownFailure* cover =
        first([&](const KnownFailure& known) { return known.finding.empty() && names(known, index); });
    const TestResult& test = results_->tests[index];
    if (cover != nullptr || fails_apart_from_findings(test)) return cover;
    for (const std::string& id : test.verdict().findings) {
      const FindingResult* const found = results_->finding(id);
      if (found != nullptr && found->finding.is_advisory) continue;
      cover = of_finding_in(id, index);
      if (cover == nullptr) break;
    }
    return cover;
  }

  // Every place where it showed must be covered.
  const KnownFailure* of_finding(const FindingResult& found) const {
    const std::string& id = found.finding.id;
    const KnownFailure* cover =
        first([&](const KnownFailure& known) { return known.finding == id && known.tests.empty(); });
    if (cover != nullptr || !found.outside_tests.empty()) return cover;
    std::vector<TestIndex> tests = found.tests;
    for (const FindingSighted& sighting : found.allocated_during) {
      if (found.tests.empty()) tests.push_back(sighting.test.value_or(0));
    }
    for (const TestIndex test : tests) {
      cover = of_finding_in(id, test);
      if (cover == nullptr) break;
    }
    return cover;
  }

 private:
  template <typename Wanted>
  const KnownFailure* first(Wanted wanted) const {
    const auto found = std::ranges::find_if(results_->run.known, wanted);
    return found == results_->run.known.end() ? nullptr : &*found;
  }

  bool names(const KnownFailure& known, TestIndex index) const {
    const TestResult& test = results_->tests[index];
    return std::ranges::any_of(known.tests, [&](const std::string& glob) {
      return glob_matches(glob, test.name()) ||
             (glob.find("::") != std::string::npos && glob_matches(glob, results_->id_of(test)));
    });
  }

  const KnownFailure* of_finding_in(const std::string& id, TestIndex test) const {
    return first([&](const KnownFailure& known) {
      return (known.finding.empty() || known.finding == id) && (known.tests.empty() || names(known, test));
    });
  }

  // A hang or a failed assertion. After another red test, it may be that one's doing.
  static bool fails_apart_from_findings(const TestResult& test) {
    if (test.status() == Status::timeout) return true;
    return std::ranges::any_of(test.attempts(), [](const Attempt& attempt) {
      return attempt.status == Status::failed && !attempt.message.empty() && !attempt.followed;
    });
  }

  const Results* results_;
};

}  // namespace

void apply_excuses(Results& results) {
  const RunStarted& run = results.run;
  if (run.known.empty() && run.gates) return;
  const std::optional<Excuse> by_gpu =
      run.gates ? std::nullopt : std::optional(Excuse{Excuse::Kind::non_gating, run.arch + " does not gate"});
  const auto excuse = [&](const KnownFailure* known) {
    return known != nullptr ? std::optional(Excuse{Excuse::Kind::known, known->reason}) : by_gpu;
  };
  const KnownFailures known(results);
  for (TestIndex index = 0; index < results.tests.size(); ++index) {
    const Verdict& verdict = results.tests[index].verdict();
    if (is_red(verdict.status)) {
      if (auto found = excuse(known.of_test(index))) results.excused_tests.emplace(index, std::move(*found));
    } else if (verdict.status == Status::passed && !verdict.flaky) {
      if (const KnownFailure* stale = known.first_naming(index))
        results.known_passes[stale->place].push_back(index);
    }
  }
  for (FindingResult& found : results.findings) found.excuse = excuse(known.of_finding(found));
  for (ProblemResult& problem : results.problems) problem.excuse = by_gpu;
}

}  // namespace sanrun
