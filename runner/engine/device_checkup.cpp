#include "engine/device_checkup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "host/device_health.hpp"
#include "sanitizer/gpu_reports.hpp"
#include "sanitizer/report_parser.hpp"
#include "text/strings.hpp"

namespace sanrun {

std::string SickDevice::describe() const {
  return fmt::format("GPU {} failed its health check twice ({}), and is no longer used", device.index,
                     symptom);
}

ProblemSeen no_device_left() {
  return {.kind = ProblemSeen::Kind::no_verdict,
          .title = "no GPU is left: each has failed its health check",
          .remedy = "See what 'sanrun doctor' says; the machine may need a reset."};
}

bool has_gpu_hang(const TestRun& run) {
  return std::ranges::find(run.findings, gpu_hang_kind, &Finding::kind) != run.findings.end();
}

bool casts_doubt_on_devices(const ProcessOutcome& outcome) {
  const auto has_failed = [](const TestRun& run) { return is_red(run.status); };
  const auto is_unexplained = [&](const TestRun& run) { return has_failed(run) && run.findings.empty(); };
  return std::holds_alternative<TimedOut>(outcome.ending) || outcome.stop == Stop::in_start_up ||
         !outcome.blockages.empty() || std::ranges::any_of(outcome.runs, has_gpu_hang) ||
         std::ranges::any_of(outcome.runs, is_unexplained);
}

DeviceCheckup::DeviceCheckup(EventLoop& loop, Orphanage& orphanage, const Launch& launch,
                             double limit_seconds)
    : loop_(&loop),
      orphanage_(&orphanage),
      environment_(&launch.request().target->environment),
      limit_seconds_(limit_seconds),
      waiting_(launch.request().devices),
      pipe_(launch.folder() / "health") {
  start();
}

void DeviceCheckup::start() {
  const HealthCheck check = health_check(*environment_, waiting_.back());
  child_ = std::make_unique<Child>(*loop_, check.words, check.variables, pipe_.open_for_child().get());
  orphanage_->add_child(child_->id());
  clock_ = {};
}

bool DeviceCheckup::attend(std::span<char> buffer) {
  const std::optional<Ending> ending = child_->ending();
  if (!ending && clock_.seconds() < limit_seconds_) return false;
  signal_group(child_->id(), SIGKILL);
  orphanage_->remove_child(child_->id());
  std::string_view output = trim(pipe_.read_available(buffer));

  const Exited* const exited = ending ? std::get_if<Exited>(&*ending) : nullptr;
  const bool has_passed =
      exited != nullptr && (exited->code == health_exit::healthy || exited->code == health_exit::no_runtime ||
                            parse_reports(output).startup_failure);
  if (has_passed || ++failures_ == 2) {
    if (!has_passed) {
      sick_.push_back(
          {waiting_.back(), exited != nullptr && !output.empty()
                                ? std::string(take_line(output))
                                : "the check " + describe(ending.value_or(TimedOut{limit_seconds_}))});
    }
    waiting_.pop_back();
    failures_ = 0;
  }
  if (!waiting_.empty()) start();
  return waiting_.empty();
}

}  // namespace sanrun
