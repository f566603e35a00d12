#include "rerun/changes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "gate/gate.hpp"
#include "report/finding_text.hpp"
#include "rerun/successors.hpp"
#include "suppressions/drafts.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

enum class Change : std::uint8_t { fixed, ran, remains, is_new, unknown };
constexpr EnumNames<Change, 5> change_names{{"fixed", "ran", "remains", "new", "unknown"}};

std::string capped_lines(const std::vector<std::string>& lines) {
  constexpr std::size_t most = 20;
  std::string text;
  for (std::size_t index = 0; index < std::min(lines.size(), most); ++index) {
    text += fmt::format("  {}\n", printable_line(lines[index]));
  }
  return lines.size() > most ? text + fmt::format("  and {} more\n", lines.size() - most) : text;
}

std::string finding_label(const Finding& finding) {
  return fmt::format("finding {}, {}", finding.id, describe(finding));
}

class ChangeList {
 public:
  ChangeList(const Results& earlier, const Results& later) : earlier_(&earlier), later_(&later) {
    for (const TestResult& test : later.tests) later_tests_[plain_id(later, test)] = &test;
    for (const BinaryResult& binary : later.binaries) later_binaries_[binary.name] = &binary;
  }

  void add_cases(const std::vector<Case>& cases) {
    std::set<TestIndex> tests;
    std::set<std::string> ids;
    for (const Case& one : cases) tests.insert(one.alone.begin(), one.alone.end());
    for (const std::vector<TestIndex>& batch : batches_for(cases)) tests.insert(batch.begin(), batch.end());
    for (const TestIndex test : tests) {
      add_test(earlier_->tests[test]);
      const std::vector<std::string>& own = earlier_->tests[test].verdict().findings;
      ids.insert(own.begin(), own.end());
    }
    for (const Case& one : cases) {
      if (one.problem != nullptr) add_problem(one);
      if (one.finding == nullptr) continue;
      ids.insert(one.finding->id);
      if (!one.subject && have_ended(one)) checked_outside_tests_.insert(one.finding->id);
    }
    for (const FindingResult& found : earlier_->findings) {
      if (ids.contains(found.finding.id) || later_->finding(found.finding.id) != nullptr) add_finding(found);
    }
    for (const FindingResult& found : later_->findings) {
      const std::string& id = found.finding.id;
      if (earlier_->finding(id) == nullptr && !successors_.contains(id))
        add(Change::is_new, finding_label(found.finding));
    }
    for (const ProblemResult& now : later_->problems) {
      const auto is_same = [&](const ProblemResult& was) {
        return is_same_problem(was.problem, now.problem);
      };
      if (std::ranges::none_of(earlier_->problems, is_same)) add(Change::is_new, now.problem.title);
    }
  }

  std::string text() const {
    std::string text = "\nSince the earlier run:\n";
    for (auto [change, lines] : changes_) {
      for (std::string& line : lines) line = fmt::format("{:<8} {}", change_names.name_of(change), line);
      text += capped_lines(lines);
    }
    if (has_failure_stayed_away_) {
      text +=
          "Neither the program nor its libraries have changed, so what did not come back may be flaky; try "
          "--repeat 100.\n";
    }
    return changes_.empty() ? text + "  nothing has changed\n" : text;
  }

 private:
  static std::string plain_id(const Results& results, const TestResult& test) {
    return test_id(results.binaries[test.binary()].name, test.name());
  }

  void add(Change change, std::string what) { changes_[change].push_back(std::move(what)); }

  bool is_another_build(BinaryIndex binary) const {
    const BinaryResult& was = earlier_->binaries[binary];
    const auto now = later_binaries_.find(was.name);
    if (now == later_binaries_.end()) return false;
    return was.fingerprint != now->second->fingerprint ||
           (!was.libraries_fingerprint.empty() &&
            was.libraries_fingerprint != now->second->libraries_fingerprint);
  }

  // The same build is not mended by passing once.
  void add_gone(BinaryIndex binary, const std::string& what, const std::string& doubt = {}) {
    if (is_another_build(binary)) return add(Change::fixed, what + doubt);
    has_failure_stayed_away_ = true;
    add(Change::unknown, what + " (did not come back)" + doubt);
  }

  bool is_same_problem(const ProblemSeen& was, const ProblemSeen& now) const {
    const bool is_in_same_place =
        was.place.kind == Place::Kind::unknown ? now.place.suite == was.place.suite : now.place == was.place;
    return now.kind == was.kind && now.binary && was.binary && is_in_same_place &&
           later_->binaries[*now.binary].name == earlier_->binaries[*was.binary].name;
  }

  Status status_now(const TestResult& test) const {
    const auto found = later_tests_.find(plain_id(*earlier_, test));
    return found == later_tests_.end() ? Status::not_run : found->second->status();
  }

  bool is_suppressed_now(const std::string& id) const {
    const FindingResult* const found = earlier_->finding(id);
    return found != nullptr &&
           std::ranges::any_of(later_->suppressions, [&](const SuppressionResult& result) {
             return (result.hits > 0 || !result.rule.counted) && rule_hides(result.rule, found->finding);
           });
  }

  // Its process got as far as the earlier one.
  bool have_ended(const Case& one) const {
    const auto has_ended = [&](TestIndex test) {
      const Status now = status_now(earlier_->tests[test]);
      return now == Status::passed || (now != Status::not_run && now == earlier_->tests[test].status());
    };
    return one.tests().empty() ? later_->problems.empty() : std::ranges::all_of(one.tests(), has_ended);
  }

  void add_test(const TestResult& test) {
    const Status now = status_now(test);
    const std::string id = earlier_->id_of(test);
    const Verdict& before = test.verdict();
    if (is_red(now)) {
      add(is_red(before.status) ? Change::remains : Change::is_new, fmt::format("{} ({})", id, name_of(now)));
    } else if (now == Status::not_run || (now == Status::skipped && is_red(before.status))) {
      add(Change::unknown, fmt::format("{} ({})", id, name_of(now)));
    } else if (before.status == Status::not_run) {
      add(Change::ran, fmt::format("{} (did not run then; now {})", id, name_of(now)));
    } else if (std::ranges::any_of(before.findings,
                                   [&](const std::string& one) { return is_suppressed_now(one); })) {
      add(Change::unknown, id + " (suppressed)");
    } else if (is_red(before.status)) {
      const bool is_sure = before.confirmed || before.passes_alone;
      add_gone(test.binary(), id, is_sure ? "" : " (or it needs the tests before it, which --shard replays)");
    }
  }

  void add_problem(const Case& one) {
    const bool remains = std::ranges::any_of(later_->problems, [&](const ProblemResult& now) {
      return is_same_problem(*one.problem, now.problem);
    });
    if (!remains && have_ended(one) && later_->problems.empty()) return add_gone(one.binary, one.title);
    add(remains ? Change::remains : Change::unknown, one.title);
  }

  void add_finding(const FindingResult& found) {
    const std::string& id = found.finding.id;
    if (later_->finding(id) != nullptr) {
      add(Change::remains, finding_label(found.finding));
      return;
    }
    const std::vector<const Finding*> successors = successors_of(found, *earlier_, *later_);
    for (const Finding* successor : successors) {
      successors_.insert(successor->id);
      add(Change::remains, fmt::format("finding {}, now as {}", id, finding_label(*successor)));
    }
    if (!successors.empty()) return;
    const auto passes = [&](TestIndex test) { return status_now(earlier_->tests[test]) == Status::passed; };
    const bool needs_more = found.tests.empty() || !found.outside_tests.empty();
    if (is_suppressed_now(id)) {
      add(Change::unknown, finding_label(found.finding) + " (suppressed)");
    } else if (std::ranges::all_of(found.tests, passes) &&
               (!needs_more || checked_outside_tests_.contains(id))) {
      add_gone(found.binary, finding_label(found.finding));
    } else {
      add(Change::unknown,
          finding_label(found.finding) + " (not seen, but not all of its tests have passed)");
    }
  }

  const Results* earlier_;
  const Results* later_;
  std::map<std::string, const TestResult*> later_tests_;
  std::map<std::string, const BinaryResult*> later_binaries_;
  bool has_failure_stayed_away_ = false;
  std::set<std::string> checked_outside_tests_;
  std::set<std::string> successors_;
  std::map<Change, std::vector<std::string>> changes_;
};

}  // namespace

std::string describe_changes(const Results& earlier, const std::vector<Case>& cases, const Results& later) {
  ChangeList list(earlier, later);
  list.add_cases(cases);
  return list.text();
}

void RoundTally::add(const Results& round) {
  ++rounds_;
  if (gate_of(round).verdict == RunVerdict::failed) ++red_rounds_;
  for (const TestResult& test : round.tests) {
    if (is_red(test.status())) ++failures_[round.id_of(test)];
  }
  for (const FindingResult& found : round.findings) ++failures_["finding " + found.finding.id];
}

std::string RoundTally::describe() const {
  std::vector<std::string> lines;
  lines.reserve(failures_.size());
  for (const auto& [what, count] : failures_)
    lines.push_back(fmt::format("{} of {}  {}", count, rounds_, what));
  return fmt::format("\nRed in {} of {}\n{}", red_rounds_, count_of(rounds_, "round"), capped_lines(lines));
}

}  // namespace sanrun
