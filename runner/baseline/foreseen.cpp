#include "baseline/foreseen.hpp"

#include <algorithm>

#include "text/name_filter.hpp"

namespace sanrun {
namespace {

bool names_test(const std::string& glob, std::string_view binary, std::string_view test) {
  return glob_matches(glob, test) ||
         (glob.find("::") != std::string::npos && glob_matches(glob, test_id(binary, test)));
}

}  // namespace

bool is_named_by(const KnownFailure& known, const std::string& binary, const Entry& entry,
                 std::string_view test) {
  const auto former = entry.former_names.find(std::string(test));
  return !test.empty() && std::ranges::any_of(known.tests, [&](const std::string& glob) {
    // Not by a wildcard, which may be meant for a few of its tests.
    if (entry.was_one_test && (glob == binary || glob == test_id(binary, binary))) return true;
    return names_test(glob, binary, test) ||
           (former != entry.former_names.end() && names_test(glob, former->second, former->second));
  });
}

ForeseenFailures::ForeseenFailures(const RunStarted& run, const std::optional<Baseline>& baseline)
    : known_(run.known) {
  if (!baseline) return;
  for (const BaselineHad& had : baseline->had) {
    if (had.scope == scope_of(run)) had_.emplace(test_id(had.binary, had.test), had);
  }
}

bool ForeseenFailures::include(const std::string& binary, const Entry& entry, std::string_view test,
                               const TestRun& run) const {
  const auto [first, end] = had_.equal_range(test_id(binary, test));
  const std::ranges::subrange earlier(first, end);
  // An empty id stands for the test's own failure.
  const auto is_expected = [&](const std::string& id) {
    const auto is_known = [&](const KnownFailure& known) {
      if (known.tests.empty()) return known.finding == id;
      return (known.finding.empty() || known.finding == id) && is_named_by(known, binary, entry, test);
    };
    const auto was_there = [&](const auto& one) {
      const BaselineHad& had = one.second;
      return had.finding.id == id && (!id.empty() || (had.fails_by_itself && had.status == run.status));
    };
    return std::ranges::any_of(known_, is_known) || std::ranges::any_of(earlier, was_there);
  };
  Attempt attempt{
      .status = run.status, .failed_before_dying = run.failed_before_dying, .message = run.message};
  for (const Finding& finding : run.findings) attempt.findings.push_back(finding.id);
  const auto has_expected_id = [&](const Finding& finding) {
    const auto had_one = [&](const LeakPart& part) { return part.is_held || is_expected(part.former_id); };
    return is_expected(finding.id) || (!finding.parts.empty() && std::ranges::all_of(finding.parts, had_one));
  };
  return (!fails_by_itself(attempt) || is_expected("")) && std::ranges::all_of(run.findings, has_expected_id);
}

}  // namespace sanrun
