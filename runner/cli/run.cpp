#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <ctime>
#include <memory>

#include "cli/run_flags.hpp"
#include "cli/run_output.hpp"
#include "journal/run_id.hpp"
#include "model/error.hpp"
#include "report/wording.hpp"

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

RunStarted start_of(const Plan& plan) {
  RunStarted start{.sanrun_version = SANRUN_VERSION,
                   .unix_time = std::time(nullptr),
                   .working_directory = std::filesystem::current_path(),
                   .arch = plan.arch.name,
                   .suite = plan.suite,
                   .category = plan.category.value,
                   .skip_reason = plan.skip_reason,
                   .gates = plan.gates,
                   .known = plan.known,
                   .run_id = new_run_id()};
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

// `flags` are as typed: a rerun reads the suite's own settings again.
RunStarted start_of(const Plan& plan, const RunFlags& flags, const Survey& survey,
                    const std::vector<std::string>& binary_arguments) {
  RunStarted start = start_of(plan);
  start.shard = survey.shard.value.index;
  start.shard_count = survey.shard.value.count;
  start.shard_origin = survey.shard.origin;
  start.tests_in_all_shards = survey.split.tests;
  start.list_digest = survey.split.list_digest;
  start.split_digest = survey.split.split_digest;
  start.jobs = static_cast<std::uint32_t>(survey.jobs);
  start.allow_skipped = flags.allow_skipped;
  start.suppressions = survey.suppressions.rules;
  start.rerun_words = flags.rerun_words(plan, survey);
  start.reruns_by_entry = flags.survey.sources.shapes_entries();
  start.rerun_arguments = sort_gtest_arguments(binary_arguments, {}).passed_on;
  if (start.arch.empty() && !survey.devices.empty()) start.arch = survey.devices.front().arch;
  if (const auto& limit = plan.run_seconds.value; limit && !flags.run_timeout) {
    start.choices.push_back(
        fmt::format("at most {} for the run (from {})", format_duration(*limit), plan.run_seconds.origin));
  }
  return start;
}

int record_skip(const Plan& plan, const RunFlags& flags) {
  RunOutput output(flags.settings(1).result_folder, flags.reports.chosen());
  RunStarted start = start_of(plan);
  const Setting<Shard> shard =
      choose_shard(flags.survey.shard, user_variables(flags.survey.environment.request()));
  start.shard = shard.value.index;
  start.shard_count = shard.value.count;
  start.shard_origin = shard.origin;
  output.begin();
  output.record(start);
  for (const std::string& warning : plan.warnings) output.record(WarningRaised{warning});
  output.record(RunEnded{});
  return output.finish();
}

void record_selection(const Survey& survey, const Listings& listings, EventSink& sink) {
  for (const Target& target : survey.targets) {
    sink.record(BinarySelected{target.name, target.path(), target.arguments.passed_on,
                               target.environment.changed, target.tests.all()});
  }
  for (const Event& launch : listings.launches) sink.record(launch);
  for (const std::string& warning : survey.warnings) sink.record(WarningRaised{warning});
  for (const Target& target : survey.targets) {
    for (const std::string& warning : target.warnings) sink.record(WarningRaised{warning});
  }
}

class RunCommand : public Command {
 public:
  void declare(Flags& flags) override { flags_.declare(flags); }

  int execute(const std::vector<std::string>& trailing) override {
    const Plan plan = flags_.survey.plan(trailing);
    const RunFlags flags = flags_.with_settings_of(plan);
    if (!plan.skip_reason.empty()) return record_skip(plan, flags);
    Survey survey(flags.survey, plan, trailing, flags.is_required("gpu"));
    ExecutionSettings settings = flags.settings(survey.jobs);
    if (flags.timeout) survey.limits.test_seconds = parse_seconds(*flags.timeout, "--timeout");
    survey.limits.run_seconds = plan.run_seconds.value;
    if (flags.run_timeout) survey.limits.run_seconds = parse_seconds(*flags.run_timeout, "--run-timeout");
    settings.needs_a_test_to_run = !flags.require.empty();
    if (flags.is_required("asan")) require_asan_checks(survey.targets);
    std::vector<Resource> resources = flags.survey.sources.ctest.resources();
    RunOutput output(settings.result_folder, flags.reports.chosen());

    Workers workers(survey.jobs, survey.jobs_per_device, survey.limits, survey.scratch.path());
    workers.offer(std::move(resources));
    const Listings listings = survey.list(workers, [&](const Progress& progress) { output.tick(progress); });
    // A run that is known to give no verdict is not worth an earlier result.
    if (output.holds_earlier_result()) {
      const std::string kept =
          fmt::format("{} still holds an earlier run's result; with another --out, what can run is run.",
                      settings.result_folder.string());
      if (workers.stop_signal() != 0) {
        spdlog::error("stopped before the first test. {}", kept);
        return exit_code::signal_base + workers.stop_signal();
      }
      if (const auto obstacle = first_obstacle(listings); obstacle && plan.gates)
        throw MachineError(fmt::format("{}\n{}", *obstacle, kept));
    }

    output.begin();
    output.record(start_of(plan, flags_, survey, trailing));
    record_selection(survey, listings, output);
    Execution execution(survey.targets, workers, output, settings);
    for (BinaryIndex index = 0; index < listings.by_target.size() && !workers.is_stopping(); ++index) {
      const Listing& listing = listings.by_target[index];
      if (const auto& problem = listing.obstacle()) execution.rule_out(index, *problem, listing.findings);
    }
    try {
      execution.run();
    } catch (const std::system_error& error) {
      output.record(ProblemSeen{.kind = ProblemSeen::Kind::no_verdict,
                                .title = fmt::format("the run could not go on: {}", error.what())});
    }
    output.record(RunEnded{workers.seconds(), workers.stop_signal()});
    return output.finish();
  }

 private:
  RunFlags flags_;
};

}  // namespace

std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }

}  // namespace sanrun
