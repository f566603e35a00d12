#include "app/session.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <ctime>

#include "baseline/foreseen.hpp"
#include "config/text_file.hpp"
#include "ctest/json_files.hpp"
#include "host/environment_request.hpp"
#include "journal/run_id.hpp"
#include "model/error.hpp"
#include "os/commands.hpp"
#include "os/kernel.hpp"
#include "os/paths.hpp"
#include "os/self.hpp"
#include "os/usage.hpp"
#include "report/wording.hpp"
#include "rerun/fingerprint.hpp"
#include "rerun/restoration.hpp"
#include "text/strings.hpp"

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

TimeLimits limits_for(const Settings& settings, const LoadedSuite& suite, TimeLimits limits) {
  if (settings.has(setting::timeout)) limits.test_seconds = settings.seconds(setting::timeout);
  limits.run_seconds = suite.run_seconds.value;
  if (settings.source(setting::run_timeout) > SettingSource::suite)
    limits.run_seconds = settings.seconds(setting::run_timeout);
  return limits;
}

Requirements requirements_in(const Settings& settings) {
  return parse_requirements(settings.list(setting::require), "--require");
}

std::vector<Resource> resources_in(const std::optional<std::string>& file) {
  constexpr std::size_t largest_file_mib = 1;
  if (!file) return {};
  return parse_resource_spec(read_text_file(*file, "--resource-spec-file", largest_file_mib), *file);
}

RunSettings settings_to_record(Settings settings, const TestSelection& selection) {
  const EnvironmentRequest environment = settings.environment();
  settings.replace(setting::filter, selection.listing_filter.value_or(""));
  settings.replace(setting::rocm, rocm_tree(environment).value_or(""));
  selection.order.spell_out(settings);
  RunSettings record = settings_with_variables(environment);
  record.flags = settings.recorded();
  return record;
}

Entry entry_to_record(const Target& target) {
  Entry entry = target.entry;
  entry.name = target.name;
  entry.program = target.path();
  entry.working_directory = absolute_path(entry.working_directory);
  entry.framework = target.framework;
  if (target.has_own_filter) entry.filters.erase(entry.filters.begin());
  if (!target.tests.all().empty()) entry.only_tests.reset();
  // They must fit in a line of the journal.
  constexpr std::size_t most_former_names = 100'000;
  if (entry.former_names.size() > most_former_names) entry.former_names.clear();
  return entry;
}

}  // namespace

RunStarted start_of(const LoadedSuite& suite, const WithOrigin<Shard>& shard) {
  RunStarted start{.sanrun_version = SANRUN_VERSION,
                   .unix_time = std::time(nullptr),
                   .working_directory = std::filesystem::current_path(),
                   .shard = shard.value.index,
                   .shard_count = shard.value.count,
                   .shard_origin = shard.origin,
                   .own_command = own_command(),
                   .arch = suite.arch.name,
                   .suite = suite.name,
                   .category = suite.category.value,
                   .skip_reason = suite.skip_reason,
                   .gates = suite.gates,
                   .known = suite.known,
                   .run_id = new_run_id(),
                   .holds_whole_processes = true};
  start.inherited = steering_variables(inherited_environment());
  const auto add = [&](const std::string& value, const std::string& choice) {
    if (!value.empty()) start.choices.push_back(choice);
  };
  add(suite.name, "suite " + suite.name);
  add(suite.category.value,
      fmt::format("category {} (from {})", suite.category.value, suite.category.origin));
  add(suite.arch.name,
      fmt::format("{} ({}{})", suite.arch.name, suite.arch.origin, suite.gates ? "" : ", not gating"));
  add(suite.kfd_platform, "kfd platform " + suite.kfd_platform);
  return start;
}

ExecutionSettings execution_settings(const Settings& settings, std::size_t jobs) {
  constexpr std::size_t most_confirmations = 1'000'000;
  const std::string confirm = settings.text(setting::confirm);
  return {.jobs = jobs,
          .isolates_tests = settings.choice(setting::isolate) == "test",
          .keeps_together = settings.has(setting::replay),
          .needs_a_test_to_run = settings.has(setting::require),
          .fails_fast = settings.is_on(setting::fail_fast),
          .policy = {.confirm =
                         lower_case(trim(confirm)) == "all"
                             ? Policy::confirm_all
                             : parse_count(confirm, "--confirm, unless it is 'all',", 0, most_confirmations),
                     .retries = settings.count(setting::retries),
                     .death_reports_fail = settings.choice(setting::death_reports) == "fail",
                     .allow_skipped = settings.is_on(setting::allow_skipped)},
          .result_folder = settings.text(setting::out)};
}

Session::Session(const Settings& settings, const LoadedSuite& suite,
                 const std::optional<std::filesystem::path>& lasting_folder)
    : selection(settings, suite, requirements_in(settings).gpu, lasting_folder),
      execution(execution_settings(settings, selection.jobs)),
      start_(start_of(suite, selection.shard)),
      launcher_(selection.limits = limits_for(settings, suite, selection.limits), selection.scratch.path(),
                {settings.is_on(setting::stream), selection.jobs > 1}),
      workers_(launcher_, selection.jobs, selection.gpu_sharing),
      may_suggest_sharing_(!settings.has(setting::jobs_per_gpu) && !settings.has(setting::jobs)) {
  // Shards are merged, and a baseline is often given only then.
  execution.policy.red_may_be_excused =
      !suite.known.empty() || settings.has(setting::baseline) || selection.shard.value.count > 1;
  execution.policy.repeats = selection.order.repeats;
  // A repetition that passes is no retry.
  if (selection.order.repeats.is_any()) execution.policy.retries = 0;
  if (selection.order.shuffles) {
    execution.shuffle_seed = selection.order.seed;
    start_.choices.push_back(fmt::format("shuffled with seed {}", selection.order.seed.value_or(0)));
  }
  if (requirements_in(settings).asan) require_asan_checks(selection.targets);
  workers_.offer(resources_in(settings.given(setting::resource_spec_file)));
  foresee_failures(start_, std::nullopt);
  start_.settings = settings_to_record(settings, selection);
  if (const auto& limit = suite.run_seconds.value;
      limit && settings.source(setting::run_timeout) <= SettingSource::suite) {
    start_.choices.push_back(
        fmt::format("at most {} for the run (from {})", format_duration(*limit), suite.run_seconds.origin));
  }
}

void Session::foresee_failures(const RunStarted& run, const std::optional<Baseline>& baseline) {
  execution.is_foreseen = [foreseen = ForeseenFailures(run, baseline)](
                              const Target& target, std::string_view test, const TestRun& seen) {
    return foreseen.include(target.name, target.entry, test, seen);
  };
}

void Session::begin(RunOutput& output) {
  listings_ = selection.list(workers_, [&](const Progress& progress) { output.tick(progress); });
  if (output.holds_earlier_result()) {
    const std::string kept =
        fmt::format("{} still holds an earlier run's result; with another --out, what can run is run.",
                    execution.result_folder.string());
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
  listings_ = selection.list(workers_, [](const Progress&) {});
  if (stop_signal() != 0) throw StoppedBySignal(stop_signal());
}

RunStarted Session::start() const {
  RunStarted start = start_;
  start.tests_in_all_shards = selection.split.tests;
  start.list_digest = selection.split.list_digest;
  start.split_digest = selection.split.split_digest;
  start.jobs = static_cast<std::uint32_t>(selection.jobs);
  start.retries = execution.policy.retries;
  start.suppressions = selection.suppressions.rules;
  if (start.arch.empty() && !selection.devices.empty()) start.arch = selection.devices.front().arch;
  return start;
}

void Session::record_selection(EventSink& sink) const {
  Fingerprints fingerprints;
  for (const Target& target : selection.targets) {
    sink.record(
        BinarySelected{.name = target.name,
                       .path = target.path(),
                       .arguments = target.arguments.passed_on,
                       .environment = target.environment.changed,
                       .tests = target.tests.all(),
                       .entry = entry_to_record(target),
                       .fingerprint = fingerprints.of(target.path()),
                       .libraries_fingerprint = fingerprints.of_all(target.environment.binary.libraries)});
  }
  for (const Event& launch : listings_.launches) sink.record(launch);
  for (const std::string& warning : selection.warnings) sink.record(WarningRaised{warning});
  for (const Target& target : selection.targets) {
    for (const Advice& warning : target.warnings) sink.record(WarningRaised{warning.message()});
  }
}

void Session::execute(EventSink& sink) {
  Execution loop(selection.targets, workers_, sink, execution);
  for (BinaryIndex index = 0; index < listings_.by_target.size(); ++index) {
    const Listing& listing = listings_.by_target[index];
    if (!is_stopping()) {
      if (const auto& problem = listing.obstacle()) loop.rule_out(index, *problem, listing.findings);
    } else if (selection.targets[index].runnable_in_listing == 0) {
      // Else a rerun would not know that this binary is still to be run.
      loop.rule_out(index,
                    {.kind = ProblemSeen::Kind::no_verdict,
                     .title = fmt::format("the run was stopped before {} had listed a test",
                                          selection.targets[index].name),
                     .remedy = "Run it again."},
                    {});
    }
  }
  try {
    loop.run();
  } catch (const std::system_error& error) {
    sink.record(problem_of(error));
  }
  for (const Event& event : launcher_.findings_of_servers())
    SourceAdder(selection.targets, sink).record(event);
  for (const Orphan& stuck : workers_.end_all()) {
    sink.record(WarningRaised{fmt::format(
        "process {} ({}) has not ended on SIGKILL and is left behind; it may be stuck in a driver", stuck.id,
        stuck.name)});
  }
  if (may_suggest_sharing_ && has_left_most_cpus_idle(launcher_.seconds(), cpu_seconds_of_children(),
                                                      usable_cpus(), selection.devices.size())) {
    sink.record(
        WarningRaised{"most CPUs were idle, with one process a GPU; --jobs-per-gpu auto may be several "
                      "times as fast"});
  }
  sink.record(RunEnded{launcher_.seconds(), stop_signal()});
}

}  // namespace sanrun
