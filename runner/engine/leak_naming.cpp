#include "engine/leak_naming.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "findings/short_stacks.hpp"

namespace sanrun {
namespace {

Finding with_size_of(const Finding& sized, Finding leak) {
  leak.bytes = sized.bytes;
  leak.objects = sized.objects;
  leak.parts = sized.parts;
  return leak;
}

// Of very many copies of a leak, the later ones come without its stack.
class StackCopier {
 public:
  std::vector<Finding> with_stacks(std::vector<Finding> findings) {
    for (Finding& finding : findings) {
      if (!is_leak(finding)) continue;
      const Finding& first = first_.try_emplace(finding.id, finding).first->second;
      if (finding.stacks.empty()) finding = with_size_of(finding, first);
    }
    return findings;
  }

 private:
  std::map<std::string, Finding> first_;
};

std::vector<Finding> findings_outside_tests(const ProcessOutcome& outcome) {
  std::vector<Finding> findings = outcome.loose_findings;
  for (const OutsideFinding& outside : outcome.outside_findings) findings.push_back(outside.finding);
  return findings;
}

template <typename Visit>
void for_each_leak(const ProcessOutcome& outcome, Visit visit) {
  const auto visit_leaks = [&](std::optional<TestIndex> test, const std::vector<Finding>& findings) {
    for (const Finding& finding : findings) {
      if (finding.tool == Tool::lsan) visit(test, finding);
    }
  };
  for (const TestRun& run : outcome.runs) visit_leaks(run.test, run.findings);
  visit_leaks(std::nullopt, findings_outside_tests(outcome));
}

// Enough to bring about what leaked outside the tests.
void add_tests_around(const ProcessOutcome& outcome, std::set<TestIndex>& tests) {
  const auto add = [&](std::size_t first, std::size_t end, std::size_t most) {
    for (const TestRun& run : std::span(outcome.runs).subspan(first, end - first)) {
      if (run.status >= Status::crashed || most == 0) continue;
      tests.insert(run.test);
      --most;
    }
  };
  add(0, outcome.runs.size(), outcome.loose_findings.empty() ? 1 : outcome.runs.size());
  for (const SuiteRun& suite : outcome.suites) {
    const auto is_its_own = [&](const OutsideFinding& one) { return one.place.suite == suite.name; };
    if (std::ranges::any_of(outcome.outside_findings, is_its_own)) add(suite.first_run, suite.end_run, 1);
  }
}

bool have_one_id(const std::vector<Finding>& findings) {
  return std::ranges::all_of(findings, [&](const Finding& one) { return one.id == findings.front().id; });
}

std::uint64_t lost_objects_in(const std::vector<Finding>& leaks) {
  std::uint64_t objects = 0;
  for (const Finding& leak : leaks) objects += leak.parts.front().objects;
  return objects;
}

// Objects that the whole stacks do not explain may be another bug's, so they keep the quick stack's id.
std::vector<Finding> split_like(std::vector<Finding> whole, const std::vector<Finding>& quick) {
  const std::uint64_t unexplained =
      lost_objects_in(quick) - std::min(lost_objects_in(quick), lost_objects_in(whole));
  std::uint64_t bytes = 0;
  std::uint64_t objects = 0;
  for (Finding& leak : whole) {
    leak.quick_id = quick.front().id;
    leak.parts.resize(1);
    leak.parts.front().former_id = quick.front().parts.front().former_id;
    bytes += leak.bytes;
    objects += leak.objects;
  }
  if (unexplained > 0) {
    Finding& unnamed = whole.emplace_back(quick.front());
    unnamed.bytes = unnamed.objects = 0;
    unnamed.parts.resize(1);
    unnamed.parts.front().objects = unexplained;
  }
  Finding& rest = unexplained > 0 ? whole.back() : whole.front();
  for (const Finding& leak : quick) {
    rest.bytes += leak.bytes - std::min(leak.bytes, bytes);
    rest.objects += leak.objects - std::min(leak.objects, objects);
    bytes -= std::min(leak.bytes, bytes);
    objects -= std::min(leak.objects, objects);
    rest.parts.insert(rest.parts.end(), leak.parts.begin() + 1, leak.parts.end());
  }
  rest.objects = std::max(rest.objects, unexplained);
  return whole;
}

std::vector<Finding> named_like(const std::vector<Finding>& whole, std::vector<Finding> quick) {
  if (!have_one_id(whole) || lost_objects_in(quick) > lost_objects_in(whole)) return split_like(whole, quick);
  for (Finding& leak : quick) {
    std::string quick_id = leak.id;
    leak = with_size_of(leak, whole.front());
    leak.quick_id = std::move(quick_id);
  }
  return quick;
}

}  // namespace

std::map<std::string, std::vector<std::optional<TestIndex>>> LeakNaming::unnamed_in(
    const ProcessOutcome& outcome) const {
  std::map<std::string, std::vector<std::optional<TestIndex>>> unnamed;
  for_each_leak(outcome, [&](std::optional<TestIndex> test, const Finding& leak) {
    const bool is_short = leak.stacks.empty() ? unnamed.contains(leak.id) : has_short_stack(leak);
    if (!is_short || names_.contains({test, leak.id})) return;
    auto& places = unnamed[leak.id];
    if (places.empty() || places.back() != test) places.push_back(test);
  });
  return unnamed;
}

std::optional<Batch> LeakNaming::launch_for(const Batch& batch, const ProcessOutcome& outcome) const {
  if (std::holds_alternative<Interrupted>(outcome.ending) || outcome.surroundings.was_let_down_by_gpu())
    return std::nullopt;
  std::set<TestIndex> tests;
  for (const auto& [id, places] : unnamed_in(outcome)) {
    for (const std::optional<TestIndex> test : places) {
      if (test) tests.insert(*test);
    }
    if (!places.back()) add_tests_around(outcome, tests);
  }
  if (tests.empty()) return std::nullopt;
  Batch naming{.binary = batch.binary,
               .purpose = Purpose::naming,
               .tests = {tests.begin(), tests.end()},
               .repetitions = batch.repetitions,
               .names_leaks_of = outcome.process};
  for_each_leak(outcome,
                [&](auto, const Finding& leak) { naming.keeps_libraries |= has_unloaded_frame(leak); });
  return naming;
}

void LeakNaming::learn_at(std::optional<TestIndex> test, const Leaks& quick, const Leaks& whole) {
  std::map<std::string, Leaks> by_id;
  for (const Finding& leak : whole) {
    const auto likeness = [&](const Finding& other) { return likeness_of_stacks(other, leak); };
    const auto best = std::ranges::max_element(quick, {}, likeness);
    if (best == quick.end() || likeness(*best) == 0 || !has_short_stack(*best)) continue;
    mark_frames_missing_in(*best, by_id[best->id].emplace_back(leak));
  }
  for (auto& [id, leaks] : by_id) names_.try_emplace({test, id}, std::move(leaks));
}

void LeakNaming::learn(const ProcessOutcome& quick, const ProcessOutcome& whole) {
  const auto unnamed = unnamed_in(quick);
  StackCopier quick_copier;
  std::map<TestIndex, Leaks> quick_leaks;
  for (const TestRun& run : quick.runs) quick_leaks.emplace(run.test, quick_copier.with_stacks(run.findings));
  StackCopier whole_copier;
  for (const TestRun& run : whole.runs)
    learn_at(run.test, quick_leaks[run.test], whole_copier.with_stacks(run.findings));
  learn_at(std::nullopt, findings_outside_tests(quick), findings_outside_tests(whole));
  for (const auto& [id, places] : unnamed) {
    for (const std::optional<TestIndex> test : places) names_.try_emplace({test, id});
  }
}

LeakNaming::Leaks LeakNaming::renamed(std::optional<TestIndex> test, Leaks findings) const {
  Leaks result;
  std::map<std::string, Leaks> to_name;
  for (Finding& finding : findings) {
    const auto found = names_.find({test, finding.id});
    if (found == names_.end() || found->second.empty() ||
        (!finding.stacks.empty() && !has_short_stack(finding))) {
      result.push_back(std::move(finding));
    } else {
      to_name[finding.id].push_back(std::move(finding));
    }
  }
  for (auto& [id, quick] : to_name)
    std::ranges::move(named_like(names_.at({test, id}), std::move(quick)), std::back_inserter(result));
  return result;
}

void LeakNaming::rename(ProcessOutcome& outcome) const {
  if (names_.empty()) return;
  for (TestRun& run : outcome.runs) run.findings = renamed(run.test, std::move(run.findings));
  outcome.loose_findings = renamed(std::nullopt, std::move(outcome.loose_findings));
  for (OutsideFinding& outside : std::exchange(outcome.outside_findings, {})) {
    for (Finding& finding : renamed(std::nullopt, {std::move(outside.finding)}))
      outcome.outside_findings.push_back({std::move(finding), outside.place});
  }
}

}  // namespace sanrun
