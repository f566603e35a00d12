#include "cli/session.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <ctime>

#include "host/environment_request.hpp"
#include "journal/run_id.hpp"
#include "model/error.hpp"
#include "os/commands.hpp"
#include "os/paths.hpp"
#include "os/self.hpp"
#include "report/wording.hpp"
#include "rerun/fingerprint.hpp"
#include "rerun/restoration.hpp"

namespace sanrun {
namespace {

void require_asan_checks(const std::vector<Target>& targets) {
  for (const Target& target : targets) {
    if (target.environment.has_compiled_in_checks &&
        target.environment.binary.sanitizers.contains(Tool::asan))
      continue;
    throw MachineError(
        fmt::format("--require asan: {} has no compiled-in AddressSanitizer checks; compile it with "
                    "-fsanitize=address",
                    target.path().string()));
  }
}

std::optional<std::string> first_obstacle(const Listings& listings) {
  for (const Listing& listing : listings.by_target) {
    if (const auto& problem = listing.obstacle()) return message_for(*problem, listing.findings);
  }
  return std::nullopt;
}

TimeLimits limits_for(const RunFlags& flags, const Plan& plan, TimeLimits limits) {
  if (flags.timeout) limits.test_seconds = parse_seconds(*flags.timeout, "--timeout");
  limits.run_seconds = plan.run_seconds.value;
  if (flags.run_timeout) limits.run_seconds = parse_seconds(*flags.run_timeout, "--run-timeout");
  return limits;
}

Entry entry_to_record(const Target& target) {
  Entry entry = target.entry;
  entry.name = target.name;
  entry.program = target.path();
  entry.working_directory = absolute_path(entry.working_directory);
  entry.framework = target.framework;
  if (target.has_own_filter) entry.filters.erase(entry.filters.begin());
  if (!target.tests.all().empty()) entry.only_tests.reset();
  return entry;
}

}  // namespace

RunStarted start_of(const Plan& plan) {
  RunStarted start{.sanrun_version = SANRUN_VERSION,
                   .unix_time = std::time(nullptr),
                   .working_directory = std::filesystem::current_path(),
                   .own_command = own_command(),
                   .arch = plan.arch.name,
                   .suite = plan.suite,
                   .category = plan.category.value,
                   .skip_reason = plan.skip_reason,
                   .gates = plan.gates,
                   .known = plan.known,
                   .run_id = new_run_id(),
                   .holds_whole_processes = true};
  start.inherited = steering_variables(inherited_environment());
  const auto add = [&](const std::string& value, const std::string& choice) {
    if (!value.empty()) start.choices.push_back(choice);
  };
  add(plan.suite, "suite " + plan.suite);
  add(plan.category.value, fmt::format("category {} (from {})", plan.category.value, plan.category.origin));
  add(plan.arch.name,
      fmt::format("{} ({}{})", plan.arch.name, plan.arch.origin, plan.gates ? "" : ", not gating"));
  add(plan.kfd_platform, "kfd platform " + plan.kfd_platform);
  return start;
}

Session::Session(const RunFlags& flags, const Plan& plan, const std::vector<std::string>& binary_arguments)
    : survey(flags.survey, plan, binary_arguments, flags.is_required("gpu")),
      settings(flags.settings(survey.jobs)),
      start_(start_of(plan)),
      launcher_(survey.limits = limits_for(flags, plan, survey.limits), survey.scratch.path(),
                {flags.stream, survey.jobs > 1}),
      workers_(launcher_, survey.jobs, survey.jobs_per_device) {
  // Shards are merged, and a baseline is often given only then.
  settings.policy.red_may_be_excused =
      !plan.known.empty() || flags.baseline.folder || survey.shard.value.count > 1;
  settings.needs_a_test_to_run = !flags.require.empty();
  if (flags.is_required("asan")) require_asan_checks(survey.targets);
  workers_.offer(flags.survey.sources.ctest.resources());
  start_.settings = settings_with_variables(flags.survey.environment.request());
  start_.settings.flags = flags.to_restore(survey);
  if (const auto& limit = plan.run_seconds.value; limit && !flags.run_timeout) {
    start_.choices.push_back(
        fmt::format("at most {} for the run (from {})", format_duration(*limit), plan.run_seconds.origin));
  }
}

void Session::begin(RunOutput& output) {
  listings_ = survey.list(workers_, [&](const Progress& progress) { output.tick(progress); });
  if (output.holds_earlier_result()) {
    const std::string kept =
        fmt::format("{} still holds an earlier run's result; with another --out, what can run is run.",
                    settings.result_folder.string());
    if (stop_signal() != 0) {
      spdlog::error("stopped before the first test. {}", kept);
      throw StoppedBySignal(stop_signal());
    }
    if (const auto obstacle = first_obstacle(listings_); obstacle && start_.gates) {
      throw MachineError(fmt::format("{}\n{}", *obstacle, kept));
    }
  }
  output.begin();
}

void Session::begin_without_folder() {
  listings_ = survey.list(workers_, [](const Progress&) {});
  if (stop_signal() != 0) throw StoppedBySignal(stop_signal());
}

RunStarted Session::start() const {
  RunStarted start = start_;
  start.shard = survey.shard.value.index;
  start.shard_count = survey.shard.value.count;
  start.shard_origin = survey.shard.origin;
  start.tests_in_all_shards = survey.split.tests;
  start.list_digest = survey.split.list_digest;
  start.split_digest = survey.split.split_digest;
  start.jobs = static_cast<std::uint32_t>(survey.jobs);
  start.retries = settings.policy.retries;
  start.suppressions = survey.suppressions.rules;
  if (start.arch.empty() && !survey.devices.empty()) start.arch = survey.devices.front().arch;
  return start;
}

void Session::record_selection(EventSink& sink) const {
  std::map<std::filesystem::path, std::string> fingerprints;
  for (const Target& target : survey.targets) {
    const auto [fingerprint, is_new] = fingerprints.try_emplace(target.path());
    if (is_new) fingerprint->second = fingerprint_of(target.path());
    sink.record(BinarySelected{.name = target.name,
                               .path = target.path(),
                               .arguments = target.arguments.passed_on,
                               .environment = target.environment.changed,
                               .tests = target.tests.all(),
                               .entry = entry_to_record(target),
                               .fingerprint = fingerprint->second});
  }
  for (const Event& launch : listings_.launches) sink.record(launch);
  for (const std::string& warning : survey.warnings) sink.record(WarningRaised{warning});
  for (const Target& target : survey.targets) {
    for (const Advice& warning : target.warnings) sink.record(WarningRaised{warning.message()});
  }
}

void Session::execute(EventSink& sink) {
  Execution execution(survey.targets, workers_, sink, settings);
  for (BinaryIndex index = 0; index < listings_.by_target.size(); ++index) {
    const Listing& listing = listings_.by_target[index];
    if (!is_stopping()) {
      if (const auto& problem = listing.obstacle()) execution.rule_out(index, *problem, listing.findings);
    } else if (survey.targets[index].runnable_in_listing == 0) {
      // Else a rerun would not know that this binary is still to be run.
      execution.rule_out(index,
                         {.kind = ProblemSeen::Kind::no_verdict,
                          .title = fmt::format("the run was stopped before {} had listed a test",
                                               survey.targets[index].name),
                          .remedy = "Run it again."},
                         {});
    }
  }
  try {
    execution.run();
  } catch (const std::system_error& error) {
    sink.record(problem_of(error));
  }
  for (const Orphan& stuck : workers_.end_all()) {
    sink.record(WarningRaised{fmt::format(
        "process {} ({}) has not ended on SIGKILL and is left behind; it may be stuck in a driver", stuck.id,
        stuck.name)});
  }
  sink.record(RunEnded{launcher_.seconds(), stop_signal()});
}

}  // namespace sanrun
