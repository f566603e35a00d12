#include "observe/device_pinner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gpu_faults/gpu_reports.hpp"
#include "gpu_faults/readers.hpp"
#include "os/files.hpp"
#include "suppressions/rules.hpp"

namespace sanrun {
namespace {

constexpr std::size_t longest_wrapper_log = std::size_t{64} << 20U;

bool is_device_asan_report(const Finding& finding) {
  return finding.tool == Tool::asan && finding.text.find(" on amdgpu device ") != std::string::npos;
}

bool tells_of_lack_outside_tests(const ProcessOutcome& outcome) {
  const auto tells = [](const ProblemSeen& problem) { return mentions_gpu_out_of_memory(problem.detail); };
  return std::ranges::any_of(outcome.problems, tells) ||
         std::ranges::any_of(outcome.failed_set_ups, tells, &ProcessOutcome::FailedSetUp::problem) ||
         mentions_gpu_out_of_memory(outcome.skipped_everything.value_or(""));
}

}  // namespace

void DevicePinner::note_error(int code, std::string_view text) {
  const Phase phase = timeline_->last_phase();
  failed_wait_ = {gpu_error_finding(plan_->vendor, code, text), phase};
  if (phase.kind == Phase::Kind::test) timeline_->run_at(phase)->status = Status::failed;
}

void DevicePinner::note_out_of_memory(std::uint64_t bytes) {
  refused_bytes_[timeline_->current_phase_number()] = bytes;
}

bool DevicePinner::has_refusal_failed_a_test() const {
  return std::ranges::any_of(refused_bytes_, [&](const auto& refusal) {
    const Phase phase = timeline_->phase(refusal.first);
    return phase.kind == Phase::Kind::test && phase.index < timeline_->finished_runs() &&
           timeline_->outcome().runs[phase.index].status != Status::passed;
  });
}

void DevicePinner::read_objects(probe::CheckKind kind, const std::filesystem::path& file) {
  std::vector<TestRun>& runs = timeline_->outcome().runs;
  const bool is_final = kind == probe::CheckKind::final;
  for (SuiteRecord& suite : timeline_->suites()) suite.holds_device_objects = false;
  if (file.empty()) return;
  std::vector<DeviceObjects> allocated = read_device_objects(file, plan_->name_frame);
  if (allocated.empty()) reports_->note_lost_report();
  for (DeviceObjects& objects : allocated) {
    const Phase phase = timeline_->phase(objects.phase);
    if (phase.kind == Phase::Kind::test) runs[phase.index].was_clean_at_its_end = false;
    if (is_final) {
      pin_leak(std::move(objects));
    } else if (phase.kind == Phase::Kind::test && phase.index < timeline_->finished_runs()) {
      TestRun& run = runs[phase.index];
      if (run.leak_check != LeakCheck::suspected) run.leak_check = LeakCheck::holds_device_objects;
    } else if (phase.is_fixture_of_suite() && timeline_->suites()[phase.index].is_torn_down) {
      timeline_->suites()[phase.index].holds_device_objects = true;
    }
  }
  std::filesystem::remove(file);
}

void DevicePinner::pin_leak(DeviceObjects objects) {
  Finding& leak = objects.leak;
  ProcessOutcome& outcome = timeline_->outcome();
  const Phase phase = timeline_->phase(objects.phase);
  TestRun* const run = phase.kind == Phase::Kind::test ? &outcome.runs[phase.index] : nullptr;
  identify(leak, reports_->name_of_test_at(phase));
  if (leaks_->has_seen_leak(objects.handles, leak, phase)) return;
  if (const SuppressionRule* rule = own_rule_for(leak, *plan_->suppressions)) {
    reports_->count_hit({rule->rule, leak.objects, leak.bytes});
    return;
  }
  leak.is_advisory = plan_->leaks == DeviceLeaks::warn;
  if (leak.is_advisory && run != nullptr) {
    outcome.advisories.push_back({run->test, std::move(leak)});
  } else {
    reports_->pin(std::move(leak), phase);
  }
}

std::optional<DevicePinner::Fault> DevicePinner::first_printed_fault() const {
  const ProcessOutcome& outcome = timeline_->outcome();
  for (std::uint32_t run = 0; run < outcome.runs.size(); ++run) {
    std::vector<Finding> faults = find_gpu_faults(outcome.runs[run].output);
    if (!faults.empty()) return Fault{std::move(faults.front()), {Phase::Kind::test, run}};
  }
  const std::vector<UnselectedRun>& unselected = timeline_->unselected_runs();
  for (std::uint32_t run = 0; run < unselected.size(); ++run) {
    std::vector<Finding> faults = find_gpu_faults(unselected[run].run.output);
    if (!faults.empty()) return Fault{std::move(faults.front()), {Phase::Kind::other_test, run}};
  }
  if (!std::holds_alternative<Signalled>(outcome.ending)) return std::nullopt;
  std::vector<Finding> faults = find_gpu_faults(timeline_->last_output());
  if (faults.empty()) return std::nullopt;
  return Fault{std::move(faults.front()), timeline_->last_phase()};
}

void DevicePinner::pin_fault(Finding finding, Phase phase) {
  // The fault may be from before the second process showed.
  if (timeline_->outcome().has_several_processes) phase = timeline_->last_phase();
  if (phase.kind == Phase::Kind::test) {
    TestRun& run = timeline_->outcome().runs[phase.index];
    if (std::ranges::any_of(run.findings, is_device_asan_report)) return;
    // Under handle_abort, the runtime's way of ending the process would count as a second bug.
    std::erase_if(run.findings, [](const Finding& other) { return other.kind == "ABRT"; });
  }
  if (phase.is_any_test()) sign_with_test(finding, reports_->name_of_test_at(phase));
  reports_->pin_own_error(std::move(finding), phase);
}

bool DevicePinner::pin_wrapper_reports() {
  if (!std::filesystem::is_regular_file(plan_->wrapper_log)) return false;
  const std::string log = read_file(plan_->wrapper_log, longest_wrapper_log);
  std::vector<Finding> findings = parse_compute_sanitizer(log);
  if (findings.empty()) {
    ProcessOutcome& outcome = timeline_->outcome();
    if (const auto failure = compute_sanitizer_failure(log)) {
      outcome.problems.push_back({.kind = ProblemSeen::Kind::no_verdict,
                                  .process = outcome.process,
                                  .title = failure->title,
                                  .remedy = failure->remedy});
    }
    return false;
  }
  // The tool ends the context at an error that it cannot pass over, so a lone report is that one.
  if (findings.size() == 1 && failed_wait_) {
    pin_fault(std::move(findings.front()), failed_wait_->phase);
  } else {
    for (Finding& finding : findings) reports_->pin_unplaced(std::move(finding), false);
  }
  return true;
}

void DevicePinner::pin_faults() {
  if (std::holds_alternative<Interrupted>(timeline_->outcome().ending) && !failed_wait_) return;
  if (!plan_->wrapper_log.empty() && pin_wrapper_reports()) return;
  // Whatever follows the first fault comes from a context that it has poisoned.
  std::optional<Fault> fault = first_printed_fault();
  if (!fault) fault = failed_wait_;
  if (fault) pin_fault(std::move(fault->finding), fault->phase);
}

void DevicePinner::name_lack_of_memory() {
  ProcessOutcome& outcome = timeline_->outcome();
  std::map<std::size_t, std::uint64_t> refused_by_run;
  bool was_refused_outside_tests = false;
  for (const auto& [number, bytes] : refused_bytes_) {
    const Phase phase = timeline_->phase(number);
    if (phase.kind == Phase::Kind::test) refused_by_run[phase.index] = bytes;
    was_refused_outside_tests |= phase.kind != Phase::Kind::test;
  }
  bool is_any_unpassed = outcome.stop != Stop::after_last_test || !outcome.problems.empty() ||
                         !outcome.failed_set_ups.empty() || outcome.skipped_everything;
  for (std::size_t index = 0; index < outcome.runs.size(); ++index) {
    TestRun& run = outcome.runs[index];
    if (run.status == Status::passed && !run.is_red()) continue;
    is_any_unpassed = true;
    const auto refused = refused_by_run.find(index);
    run.lacked_gpu_memory = refused != refused_by_run.end() || mentions_gpu_out_of_memory(run.message) ||
                            mentions_gpu_out_of_memory(run.output);
    outcome.lacked_gpu_memory |= run.lacked_gpu_memory;
    if (!run.lacked_gpu_memory || !is_red(run.status)) continue;
    run.message.insert(0, refused == refused_by_run.end()
                              ? "the GPU was out of memory\n"
                              : fmt::format("the GPU was out of memory for {} bytes\n", refused->second));
  }
  outcome.lacked_gpu_memory |=
      (was_refused_outside_tests && is_any_unpassed) || tells_of_lack_outside_tests(outcome);
}

}  // namespace sanrun
