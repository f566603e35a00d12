#include "launch/device_checkup.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "findings/identity.hpp"
#include "host/device_health.hpp"
#include "logs/report_parser.hpp"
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

bool casts_doubt_on_devices(const ProcessOutcome& outcome) {
  const auto casts_doubt = [](const TestRun& run) {
    const bool is_unexplained = is_red(run.status) && run.findings.empty();
    return is_unexplained || std::ranges::count(run.findings, gpu_hang_kind, &Finding::kind) > 0;
  };
  return std::holds_alternative<TimedOut>(outcome.ending) || outcome.stop == Stop::in_start_up ||
         !outcome.failed_set_ups.empty() || std::ranges::any_of(outcome.runs, casts_doubt);
}

DeviceCheckup::DeviceCheckup(EventLoop& loop, OrphanReaper& reaper, const Launch& launch,
                             double limit_seconds)
    : loop_(&loop),
      reaper_(&reaper),
      environment_(&launch.request().target->environment),
      limit_seconds_(limit_seconds),
      waiting_(launch.request().devices),
      pipe_(launch.folder() / "health") {
  start();
}

void DeviceCheckup::start() {
  const ExternalCommand check = health_check(*environment_, waiting_.back());
  child_ =
      std::make_unique<Child>(*loop_, check.words, check.variables, Streams{pipe_.open_for_child().get()});
  reaper_->add_child(child_->id());
  clock_ = {};
}

bool DeviceCheckup::attend(std::span<char> buffer) {
  const std::optional<Ending> ending = child_->ending();
  if (!ending && clock_.seconds() < limit_seconds_) return false;
  kill_group(child_->id());
  reaper_->remove_child(child_->id());
  std::string_view output = trim(pipe_.read_available(buffer));

  const Exited* const exited = ending ? std::get_if<Exited>(&*ending) : nullptr;
  const bool has_passed =
      exited != nullptr && (exited->code == health_exit::healthy || exited->code == health_exit::no_runtime ||
                            parse_reports(output).startup_failure);
  if (has_passed || ++failures_ == 2) {
    if (!has_passed) {
      sick_.push_back({waiting_.back(),
                       exited != nullptr && !output.empty()
                           ? std::string(take_line(output))
                           : "the check " + describe(ending.value_or(TimedOut{limit_seconds_})),
                       exited != nullptr && exited->code == health_exit::out_of_memory});
    }
    waiting_.pop_back();
    failures_ = 0;
  }
  if (!waiting_.empty()) start();
  return waiting_.empty();
}

}  // namespace sanrun
