#include "baseline/baseline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "text/strings.hpp"

namespace sanrun {
namespace {

BaselineHad located(const Results& results, const FindingSighted& place) {
  BaselineHad had{.scope = scope_of(results.run_of(place.binary)),
                  .binary = results.binaries[place.binary].name};
  had.was_plain_program =
      results.binaries[place.binary].entry.framework.value_or(Framework::plain) == Framework::plain;
  if (place.test) {
    had.test = results.tests[*place.test].name();
  } else if (place.place.kind == Place::Kind::unselected_test) {
    had.test = place.place.test;
  } else {
    had.place = place.place;
  }
  return had;
}

auto where_of(const BaselineHad& had) { return std::tuple(had.scope, had.binary, had.test, had.place); }

FindingSighted place_of_test(const Results& results, TestIndex test) {
  return {.binary = results.tests[test].binary(), .test = test};
}

std::optional<FindingSighted> place_of_unselected_test(const ProblemSeen& problem) {
  if (problem.place.unselected_test().empty() || !problem.binary) return std::nullopt;
  return FindingSighted{.binary = *problem.binary, .place = problem.place};
}

// GoogleTest names every test SUITE.TEST, and its suites may hold a slash. Boost.Test's names are paths.
char suite_separator_in(const Results& results, const BinaryResult& binary) {
  for (TestIndex test = binary.first_test; test < binary.end_test; ++test) {
    if (!contains(results.tests[test].name(), ".")) return '/';
  }
  return '.';
}

// An id is a hash of this, and another release may hash in another way.
auto signed_as(const Finding& finding) { return std::tuple(finding.tool, finding.kind, finding.signature); }

bool is_same_bug(const Finding& left, const Finding& right) {
  return left.id == right.id || (!left.signature.empty() && signed_as(left) == signed_as(right));
}

// The lost objects count as one part, which has no id.
std::map<std::optional<std::string>, std::uint64_t> objects_by_part(const std::vector<LeakPart>& parts) {
  std::map<std::optional<std::string>, std::uint64_t> objects;
  for (const LeakPart& part : parts)
    objects[part.is_held ? std::optional(part.former_id) : std::nullopt] += part.objects;
  return objects;
}

// Fewer objects in one part make no room for more in another.
bool has_grown(const BaselineHad& had, const FindingPlace& now) {
  if (now.seen.objects > had.finding.objects || now.sites > had.sites) return true;
  if (had.finding.parts.empty()) return false;
  auto before = objects_by_part(had.finding.parts);
  return std::ranges::any_of(objects_by_part(now.seen.parts),
                             [&](const auto& part) { return part.second > before[part.first]; });
}

std::vector<const Finding*> red_findings_of(const Results& results, const TestResult& test) {
  std::vector<const Finding*> findings;
  for (const std::string& id : test.verdict().findings) {
    const FindingResult* const found = results.finding(id);
    if (found != nullptr && !found->finding.is_advisory) findings.push_back(&found->finding);
  }
  return findings;
}

bool fails_by_itself(const Results& results, const TestResult& test) {
  return red_findings_of(results, test).empty() || test.fails_apart_from_findings();
}

std::set<Scope> scopes_of(const Results& results) {
  std::set<Scope> scopes;
  for (BinaryIndex binary = 0; binary < results.binaries.size(); ++binary) {
    scopes.insert(scope_of(results.run_of(binary)));
  }
  return scopes;
}

bool really_passed(const TestResult& test) {
  return test.status() == Status::passed && !test.verdict().flaky;
}

// A test's own verdict, where some shard had it, says more.
void add_red_unselected_tests(const Results& earlier, std::vector<BaselineHad>& all) {
  std::set<decltype(where_of({}))> red_tests;
  for (const BaselineHad& had : all) red_tests.insert(where_of(had));
  const auto add = [&](const FindingSighted& place, Status status, bool by_itself) {
    BaselineHad had = located(earlier, place);
    had.status = status;
    had.fails_by_itself = by_itself;
    if (red_tests.insert(where_of(had)).second) all.push_back(std::move(had));
  };
  for (const ProblemResult& result : earlier.problems) {
    if (const auto place = place_of_unselected_test(result.problem))
      add(*place, result.problem.status_of_unselected_test, true);
  }
  for (const FindingResult& found : earlier.findings) {
    for (const FindingSighted& place : found.outside_tests) {
      if (!place.place.unselected_test().empty() && !found.finding.is_advisory)
        add(place, Status::failed, false);
    }
  }
}

}  // namespace

Baseline baseline_from(const Results& earlier, std::string folder) {
  const std::set<Scope> scopes = scopes_of(earlier);
  Baseline baseline{.chosen = {std::move(folder), {scopes.begin(), scopes.end()}}};
  for (TestIndex index = 0; index < earlier.tests.size(); ++index) {
    const TestResult& test = earlier.tests[index];
    if (!is_red(test.status())) continue;
    BaselineHad& had = baseline.had.emplace_back(located(earlier, place_of_test(earlier, index)));
    had.status = test.status();
    had.fails_by_itself = fails_by_itself(earlier, test);
  }
  add_red_unselected_tests(earlier, baseline.had);
  for (const FindingResult& found : earlier.findings) {
    Finding brief = found.finding;
    brief.stacks.clear();
    brief.text.clear();
    brief.source = {};
    for (const FindingPlace& place : places_of(earlier, found)) {
      BaselineHad& had = baseline.had.emplace_back(located(earlier, place.seen));
      had.finding = brief;
      had.finding.bytes = place.seen.bytes;
      had.finding.objects = place.seen.objects;
      if (!brief.parts.empty()) had.finding.parts = place.seen.parts;
      had.sites = place.sites;
    }
  }
  return baseline;
}

void record_baseline(const Baseline& baseline, const std::function<void(const Event&)>& record) {
  record(baseline.chosen);
  for (const BaselineHad& had : baseline.had) record(had);
}

bool read_baseline_event(const Event& event, std::optional<Baseline>& baseline) {
  if (const auto* chosen = std::get_if<BaselineChosen>(&event)) {
    baseline = Baseline{.chosen = *chosen};
    return true;
  }
  const auto* had = std::get_if<BaselineHad>(&event);
  if (had != nullptr && baseline) baseline->had.push_back(*had);
  return had != nullptr;
}

BaselineIndex::BaselineIndex(const Baseline& baseline, const Results& results)
    : baseline_(&baseline), results_(&results) {
  for (const BaselineHad& had : baseline.had) {
    Entries& entries = entries_[where_of(had)];
    entries.was_plain_program = had.was_plain_program;
    if (had.finding.id.empty()) {
      entries.red_test = &had;
    } else {
      entries.findings.push_back(&had);
    }
    if (is_leak(had.finding) && had.finding.parts.empty())
      objects_had_[{had.scope, had.binary, had.finding.id}] += had.finding.objects;
  }
  if (objects_had_.empty()) return;
  for (const FindingResult& found : results.findings) {
    for (const FindingPlace& place : places_of(results, found)) {
      const BaselineHad now = located(results, place.seen);
      for (const LeakPart& part : place.seen.parts) {
        objects_now_[{now.scope, now.binary, part.former_id}] += part.objects;
        if (!part.is_held) lost_now_[{where_of(now), part.former_id}] += part.objects;
      }
    }
  }
}

const BaselineIndex::Entries* BaselineIndex::entries_at(const FindingSighted& place) const {
  const BaselineHad now = located(*results_, place);
  if (const auto found = entries_.find(where_of(now)); found != entries_.end()) return &found->second;

  const Entry& entry = results_->binaries[place.binary].entry;
  const auto former = entry.former_names.find(now.test);
  if (former == entry.former_names.end() && !entry.is_one_ctest_test) return nullptr;
  const std::string& name = entry.is_one_ctest_test ? now.binary : former->second;
  const auto found = entries_.find({now.scope, name, name, Place()});
  return found != entries_.end() && found->second.was_plain_program ? &found->second : nullptr;
}

// A baseline of release 0.1.0 has each of a leak's stacks as a finding of its own. Memory that the leak holds
// stands there under the test that allocated it.
bool BaselineIndex::had_every_part(const FindingPlace& place, const Finding& leak) const {
  const Entries* const entries = entries_at(place.seen);
  if (entries == nullptr || objects_had_.empty() || place.seen.parts.empty()) return false;
  const BaselineHad now = located(*results_, place.seen);
  return std::ranges::all_of(place.seen.parts, [&](const LeakPart& part) {
    const auto covers = [&](const BaselineHad* had) {
      return had->finding.id == part.former_id && had->finding.parts.empty() &&
             lost_now_.at({where_of(now), part.former_id}) <= had->finding.objects &&
             (part.former_id != leak.id || place.sites <= had->sites);
    };
    if (!part.is_held) return std::ranges::any_of(entries->findings, covers);
    const PartKey key{now.scope, now.binary, part.former_id};
    return objects_had_.contains(key) && objects_now_.at(key) <= objects_had_.at(key);
  });
}

bool BaselineIndex::had(const Finding& finding, const FindingPlace& place) const {
  const Entries* const entries = entries_at(place.seen);
  const auto is_the_same = [&](const BaselineHad* had) {
    return is_same_bug(had->finding, finding) && !(is_leak(finding) && has_grown(*had, place));
  };
  return entries != nullptr &&
         (std::ranges::any_of(entries->findings, is_the_same) || had_every_part(place, finding));
}

bool BaselineIndex::had(const ProblemSeen& problem) const {
  const auto place = place_of_unselected_test(problem);
  const Entries* const entries = place ? entries_at(*place) : nullptr;
  return entries != nullptr && entries->red_test != nullptr && entries->red_test->fails_by_itself &&
         entries->red_test->status == problem.status_of_unselected_test;
}

bool BaselineIndex::was_red_alike(TestIndex test) const {
  const Entries* const entries = entries_at(place_of_test(*results_, test));
  if (entries == nullptr || entries->red_test == nullptr) return false;
  const TestResult& now = results_->tests[test];
  const bool has_same_status = now.status() == entries->red_test->status;
  if (fails_by_itself(*results_, now)) return has_same_status && entries->red_test->fails_by_itself;
  return has_same_status || now.status() == Status::failed;
}

Comparison BaselineIndex::compare() const {
  Comparison comparison{.folder = baseline_->chosen.folder};
  for (TestIndex test = 0; test < results_->tests.size(); ++test) {
    if (is_red(results_->tests[test].status()) && was_red_alike(test)) comparison.known_tests.insert(test);
  }
  for (const FindingResult& found : results_->findings) {
    bool is_known_everywhere = true;
    for (const FindingPlace& place : places_of(*results_, found)) {
      if (had(found.finding, place)) continue;
      is_known_everywhere = false;
      if (place.seen.test && !place.is_incidental && !found.finding.is_advisory) {
        comparison.known_tests.erase(*place.seen.test);
      }
    }
    if (is_known_everywhere) comparison.known_findings.insert(found.finding.id);
  }
  if (!entries_.empty()) add_fixed(comparison);
  return comparison;
}

// Any test can bring about what shows outside tests, so all of them must have run.
bool BaselineIndex::is_clean_outside_tests(const BaselineHad& had) const {
  const Results& results = *results_;
  if (!results.end || results.run.shard_count > 1 || results.counts.not_run > 0 ||
      !results.problems.empty()) {
    return false;
  }
  for (BinaryIndex index = 0; index < results.binaries.size(); ++index) {
    const BinaryResult& binary = results.binaries[index];
    if (binary.name != had.binary || scope_of(results.run_of(index)) != had.scope) continue;
    const std::string prefix = had.place.suite + suite_separator_in(results, binary);
    for (TestIndex test = binary.first_test; test < binary.end_test; ++test) {
      const bool is_in_suite = had.place.suite.empty() || results.tests[test].name().starts_with(prefix);
      if (is_in_suite && really_passed(results.tests[test])) return true;
    }
  }
  return false;
}

void BaselineIndex::add_fixed(Comparison& comparison) const {
  std::set<const BaselineHad*> gone;
  for (TestIndex test = 0; test < results_->tests.size(); ++test) {
    if (!really_passed(results_->tests[test])) continue;
    const Entries* const entries = entries_at(place_of_test(*results_, test));
    const Entry& entry = results_->binaries[results_->tests[test].binary()].entry;
    // One pass among a program's tests does not show that the program is mended.
    if (entries == nullptr ||
        (entries->was_plain_program && entry.is_one_ctest_test && entry.framework != Framework::plain))
      continue;
    if (entries->red_test != nullptr) comparison.fixed_tests.push_back(test);
    gone.insert(entries->findings.begin(), entries->findings.end());
  }
  std::set<decltype(signed_as({}))> still_there;
  for (const FindingResult& found : results_->findings) still_there.insert(signed_as(found.finding));
  const std::set<Scope> scopes = scopes_of(*results_);
  std::map<std::string, const Finding*> fixed;  // null once a place of it is not known to be clean
  for (const BaselineHad& had : baseline_->had) {
    if (had.finding.id.empty() || !scopes.contains(had.scope)) continue;
    const Finding*& finding = fixed.emplace(had.finding.id, &had.finding).first->second;
    if (finding == nullptr) continue;
    const bool shows = results_->finding(had.finding.id) != nullptr ||
                       still_there.contains(signed_as(had.finding)) ||
                       objects_now_.contains({had.scope, had.binary, had.finding.id});
    if (shows || !(had.test.empty() ? is_clean_outside_tests(had) : gone.contains(&had))) finding = nullptr;
  }
  for (const auto& [id, finding] : fixed) {
    if (finding == nullptr) continue;
    Finding& listed = comparison.fixed_findings.emplace_back(*finding);
    listed.bytes = listed.objects = 0;  // they are those of one place
  }
}

std::vector<std::string> BaselineIndex::warnings() const {
  const BaselineChosen& chosen = baseline_->chosen;
  std::vector<std::string> warnings;
  std::vector<std::string> ran;
  ran.reserve(chosen.scopes.size());
  for (const Scope& scope : chosen.scopes) ran.push_back(describe(scope));
  for (const Scope& scope : scopes_of(*results_)) {
    if (std::ranges::count(chosen.scopes, scope) > 0) continue;
    warnings.push_back(fmt::format("the baseline {} did not run {}, so nothing there is known; it ran {}",
                                   chosen.folder, describe(scope),
                                   ran.empty() ? "nothing" : join(ran, ", ")));
  }
  return warnings;
}

}  // namespace sanrun
