#include "baseline/excuses.hpp"

#include <algorithm>
#include <map>

#include "baseline/foreseen.hpp"

namespace sanrun {
namespace {

class KnownFailures {
 public:
  explicit KnownFailures(const Results& results) : results_(&results) {}

  const KnownFailure* first_naming(TestIndex test) const {
    return first(binary_of(test), [&](const KnownFailure& known) { return names(known, test); });
  }

  const KnownFailure* of_test(TestIndex index) const {
    const KnownFailure* cover = first(binary_of(index), [&](const KnownFailure& known) {
      return known.finding.empty() && names(known, index);
    });
    const TestResult& test = results_->tests[index];
    if (cover != nullptr || test.fails_apart_from_findings()) return cover;
    for (const std::string& id : test.verdict().findings) {
      const FindingResult* const found = results_->finding(id);
      if (found != nullptr && found->finding.is_advisory) continue;
      cover = of_finding_at(id, {.binary = test.binary(), .test = index, .parts = parts_in(found, index)});
      if (cover == nullptr) break;
    }
    return cover;
  }

  // By its id, or else by the former ids of all the objects that were lost there.
  const KnownFailure* of_finding_at(const std::string& id, const FindingSighted& place) const {
    const KnownFailure* cover = of_id_at(id, place, id);
    if (cover != nullptr) return cover;
    for (const LeakPart& part : place.parts) {
      if (part.is_held) continue;
      cover = of_id_at(id, place, part.former_id);
      if (cover == nullptr) break;
    }
    return cover;
  }

  // Only the failure of a test that ran although it was not selected can be known.
  const KnownFailure* of_problem(const ProblemSeen& problem) const {
    if (!problem.binary) return nullptr;
    return first(*problem.binary, [&](const KnownFailure& known) {
      return known.finding.empty() && names(known, *problem.binary, problem.place.unselected_test());
    });
  }

 private:
  const KnownFailure* of_id_at(const std::string& id, const FindingSighted& place,
                               const std::string& written) const {
    return first(place.binary, [&](const KnownFailure& known) {
      if (known.tests.empty()) return known.finding == written;
      if (!known.finding.empty() && known.finding != written) return false;
      if (place.test && known.finding.empty() && is_doing_of_another(id, *place.test)) return false;
      return place.test ? names(known, *place.test)
                        : names(known, place.binary, place.place.unselected_test());
    });
  }

  std::vector<LeakPart> parts_in(const FindingResult* found, TestIndex test) const {
    if (found == nullptr || found->finding.parts.empty()) return {};
    const auto [known, is_new] = parts_.try_emplace(found);
    if (is_new) {
      for (FindingPlace& place : places_of(*results_, *found)) {
        if (place.seen.test) known->second[*place.seen.test] = std::move(place.seen.parts);
      }
    }
    return known->second[test];
  }

  // A known test answers for its own leaks, and not for what later drops its memory.
  bool is_doing_of_another(const std::string& id, TestIndex allocator) const {
    const Verdict& verdict = results_->tests[allocator].verdict();
    return std::ranges::count(verdict.findings, id) == 0 &&
           std::ranges::count(verdict.cleared, Clearing::Cause::finding, &Clearing::cause) > 0;
  }

  BinaryIndex binary_of(TestIndex test) const { return results_->tests[test].binary(); }

  template <typename Wanted>
  const KnownFailure* first(BinaryIndex binary, Wanted wanted) const {
    const std::vector<KnownFailure>& all = results_->run_of(binary).known;
    const auto found = std::ranges::find_if(all, wanted);
    return found == all.end() ? nullptr : &*found;
  }

  bool names(const KnownFailure& known, TestIndex index) const {
    return names(known, binary_of(index), results_->tests[index].name());
  }

  bool names(const KnownFailure& known, BinaryIndex binary, std::string_view test) const {
    return is_named_by(known, results_->binaries[binary].name, results_->binaries[binary].entry, test);
  }

  const Results* results_;
  mutable std::map<const FindingResult*, std::map<TestIndex, std::vector<LeakPart>>> parts_;
};

std::optional<Excuse> best_excuse(const KnownFailure* known, bool is_in_baseline, const RunStarted& run) {
  if (known != nullptr) return Excuse{Excuse::Kind::known, known->reason};
  if (is_in_baseline) return Excuse{Excuse::Kind::known, "in the baseline"};
  if (!run.gates) return Excuse{Excuse::Kind::non_gating, run.arch + " does not gate"};
  return std::nullopt;
}

// Every place where it showed must be covered, and it is known only if it is known in all of them.
std::optional<Excuse> excuse_everywhere(const Results& results, FindingResult& found,
                                        const BaselineIndex* baseline) {
  const KnownFailures known(results);
  std::optional<Excuse> weakest;
  bool is_covered = true;
  for (const FindingPlace& place : places_of(results, found)) {
    // A leak that one test is blamed for can grow in the memory of another, so a baseline weighs both.
    if (place.is_incidental && baseline == nullptr) continue;
    std::optional<Excuse> excuse = best_excuse(known.of_finding_at(found.finding.id, place.seen),
                                               baseline != nullptr && baseline->had(found.finding, place),
                                               results.run_of(place.seen.binary));
    is_covered = is_covered && excuse;
    if (excuse && place.seen.test) found.excused_in.insert(*place.seen.test);
    if (!weakest || is_known(weakest)) weakest = std::move(excuse);
  }
  return is_covered ? weakest : std::nullopt;
}

}  // namespace

void apply_excuses(Results& results, const BaselineIndex* baseline) {
  const KnownFailures known(results);
  for (TestIndex index = 0; index < results.tests.size(); ++index) {
    const Verdict& verdict = results.tests[index].verdict();
    if (is_red(verdict.status)) {
      auto excuse = best_excuse(known.of_test(index), results.baseline_state(index) == "known",
                                results.run_of(results.tests[index]));
      if (excuse) results.excused_tests.emplace(index, std::move(*excuse));
    } else if (verdict.status == Status::passed && !verdict.flaky) {
      if (const KnownFailure* stale = known.first_naming(index))
        results.known_passes[stale->place].push_back(index);
    }
  }
  for (FindingResult& found : results.findings) {
    found.excuse = excuse_everywhere(results, found, nullptr);
    if (baseline == nullptr || is_known(found.excuse)) continue;
    if (auto excuse = excuse_everywhere(results, found, baseline)) found.excuse = std::move(excuse);
  }
  for (ProblemResult& problem : results.problems) {
    if (const RunStarted* run = results.run_of(problem)) {
      problem.excuse = best_excuse(known.of_problem(problem.problem),
                                   baseline != nullptr && baseline->had(problem.problem), *run);
    }
  }
}

}  // namespace sanrun
