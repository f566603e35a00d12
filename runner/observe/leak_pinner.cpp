#include "observe/leak_pinner.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "findings/identity.hpp"
#include "observe/leak_shares.hpp"

namespace sanrun {
namespace {

using probe::CheckKind;

// When thousands of tests share one leak, the later ones get no copy of its stacks.
constexpr std::size_t most_full_copies = 256;

// A repeated leak counts as large as in its worst repetition, so that a baseline does not see it grow with
// their number.
class WorstRepetitions {
 public:
  WorstRepetitions(const ParsedLog& log, const LeakShares& shares, const Timeline& timeline) {
    if (!timeline.counts_repetitions()) return;
    for (const Report& leak : log.reports) {
      if (!is_leak(leak.finding)) continue;
      for (const auto& [number, share] : shares.of(leak)) {
        const Phase phase = timeline.phase(number);
        if (!is_repetition(phase)) continue;
        Tally& tally = tallies_[{leak.finding.id, phase.index}];
        const std::uint64_t objects = tally.objects[phase.repetition] += share.objects;
        if (objects > tally.objects[tally.worst]) tally.worst = phase.repetition;
      }
    }
  }

  bool leave_out(const Finding& leak, Phase phase) const {
    return is_repetition(phase) && tallies_.at({leak.id, phase.index}).worst != phase.repetition;
  }

 private:
  struct Tally {
    std::map<std::uint32_t, std::uint64_t> objects;  // by repetition
    std::uint32_t worst = 0;
  };
  static bool is_repetition(Phase phase) { return phase.kind == Phase::Kind::test && phase.repetition > 0; }

  std::map<std::pair<std::string, std::uint32_t>, Tally> tallies_;  // by id and run
};

}  // namespace

void LeakPinner::read_check(CheckKind kind, bool found_leaks, std::string_view file) {
  const ParsedLog log = reports_->folder().parse(file);
  reports_->note_tool_state(log);
  if (found_leaks && log.reports.empty()) {
    reports_->note_lost_report();
    return;
  }
  const Phase where = timeline_->last_phase();
  const bool is_proof = kind == CheckKind::final || (kind == CheckKind::dying && !where.is_any_test());
  if (is_proof || !log.leak_limit_reached) judge_runs(log, file, kind, is_proof);
  if (kind == CheckKind::boundary || kind == CheckKind::test_end) hold_back_tests_with_child_reports();
  // Another thread may have reported while the check ran.
  if (kind != CheckKind::dying) reports_->pin_own_errors(log, where);
  if (!file.empty()) std::filesystem::remove(reports_->folder() / file);
}

void LeakPinner::judge_runs(const ParsedLog& log, std::string_view file, CheckKind kind, bool is_proof) {
  ProcessOutcome& outcome = timeline_->outcome();
  // At a test's end, the framework's hidden frames still hold what it allocated just before the test.
  const bool sees_fixtures = kind != CheckKind::test_end;
  if (sees_fixtures) outcome.unproven_leaks.clear();
  if (is_proof) outcome.leak_limit_reached = log.leak_limit_reached;
  LeakingRuns leaking =
      is_proof ? pin_leaks(log, file, kind == CheckKind::dying) : suspect_leaks(log, file, sees_fixtures);
  for (std::size_t index = 0; index < leaking.size(); ++index) {
    TestRun& run = outcome.runs[index];
    run.leak_check = leaking[index] && !is_proof ? LeakCheck::suspected : LeakCheck::done;
    if (leaking[index] || log.leak_limit_reached) continue;
    run.was_clean_at_its_end = true;
    run.dropped_by.reset();
  }
  if (kind == CheckKind::test_end) note_dropped_pointers(leaking);
  leaking_at_last_check_ = std::move(leaking);
  phase_of_last_check_ =
      kind == CheckKind::boundary ? std::optional(timeline_->current_phase_number()) : std::nullopt;
}

// The check at a test's start is the last thing in the phase before it.
void LeakPinner::note_dropped_pointers(const LeakingRuns& leaking) {
  const Phase now = timeline_->last_phase();
  if (now.kind != Phase::Kind::test || phase_of_last_check_ != timeline_->current_phase_number() - 1) return;
  std::vector<TestRun>& runs = timeline_->outcome().runs;
  for (std::size_t index = 0; index < std::min(leaking.size(), leaking_at_last_check_.size()); ++index) {
    if (leaking[index] && !leaking_at_last_check_[index] && index != now.index)
      runs[index].dropped_by = runs[now.index].test;
  }
}

LeakPinner::LeakingRuns LeakPinner::pin_leaks(const ParsedLog& log, std::string_view file,
                                              bool only_on_tests) {
  LeakingRuns leaking(timeline_->finished_runs());
  const LeakShares shares(reports_->folder(), file);
  const WorstRepetitions worst(log, shares, *timeline_);
  leaked_addresses_.insert(log.held_addresses.begin(), log.held_addresses.end());
  for (const Report& leak : log.reports) {
    if (!is_leak(leak.finding)) continue;
    for (const LeakedObject& object : leak.objects) leaked_addresses_.insert(object.address);
    std::size_t copies = 0;
    for (const auto& [number, share] : shares.of(leak)) {
      const Phase phase = timeline_->phase(number);
      if (only_on_tests && !phase.is_any_test()) {
        note_unproven(leak.finding, number);
        continue;
      }
      if (phase.kind == Phase::Kind::test && phase.index < leaking.size()) leaking[phase.index] = true;
      if (worst.leave_out(leak.finding, phase)) {
        timeline_->mark_red(phase);
        continue;
      }
      // An id that rests on a test's own body is only settled once the test is known.
      const bool in_full = copies++ < most_full_copies || leak.finding.function.starts_with("TestBody") ||
                           std::ranges::any_of(share.held, &LeakPart::awaits_test_name);
      reports_->pin(share_of(leak.finding, share, in_full), phase);
    }
  }
  return leaking;
}

LeakPinner::LeakingRuns LeakPinner::suspect_leaks(const ParsedLog& log, std::string_view file,
                                                  bool suspects_fixtures) {
  LeakingRuns leaking(timeline_->finished_runs());
  const LeakShares shares(reports_->folder(), file);
  for (const Report& leak : log.reports) {
    if (!is_leak(leak.finding)) continue;
    if (leak.objects.empty() || !shares.has_tags()) {
      leaking.assign(leaking.size(), true);
      break;
    }
    for (const auto& [number, share] : shares.of(leak)) {
      const Phase phase = timeline_->phase(number);
      if (phase.kind != Phase::Kind::test) {
        if (suspects_fixtures) note_unproven(leak.finding, number);
      } else if (phase.index < leaking.size()) {
        leaking[phase.index] = true;
      }
    }
  }
  return leaking;
}

void LeakPinner::note_unproven(const Finding& leak, std::size_t phase_number) {
  const Phase phase = timeline_->phase(phase_number);
  // A check hides the framework's frames, which hold what the current phase has allocated.
  if (phase_number == timeline_->current_phase_number() || phase.kind == Phase::Kind::unplaced) return;
  // It must have the id that a proof would give it.
  Finding named = leak;
  if (phase.is_any_test() && !named.stacks.empty()) identify(named, reports_->name_of_test_at(phase));
  timeline_->outcome().unproven_leaks.emplace(std::move(named.id), timeline_->suite_at(phase));
}

// Those reports are read when the process ends, and a verdict before then would outlast a kill of sanrun.
void LeakPinner::hold_back_tests_with_child_reports() {
  for (const std::string& file : reports_->folder().runtimes_files()) {
    const Phase phase = timeline_->phase(phase_of_child_file(file).value_or(0));
    if (phase.kind == Phase::Kind::test && phase.index < timeline_->finished_runs())
      timeline_->outcome().runs[phase.index].leak_check = LeakCheck::suspected;
  }
}

bool LeakPinner::has_seen_leak(const std::vector<std::uint64_t>& addresses, const Finding& leak,
                               Phase phase) const {
  const auto is_leaked = [&](std::uint64_t address) { return leaked_addresses_.contains(address); };
  const auto is_same = [&](const Finding& other) {
    return other.tool == Tool::lsan && leak.line != 0 && other.line == leak.line &&
           other.signature == leak.signature;
  };
  const ProcessOutcome& outcome = timeline_->outcome();
  return std::ranges::all_of(addresses, is_leaked) ||
         (phase.kind == Phase::Kind::test
              ? std::ranges::any_of(outcome.runs[phase.index].findings, is_same)
              : std::ranges::any_of(outcome.outside_findings, is_same, &OutsideFinding::finding));
}

}  // namespace sanrun
