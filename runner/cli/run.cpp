#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <ctime>
#include <memory>

#include "cli/run_flags.hpp"
#include "cli/run_output.hpp"
#include "model/error.hpp"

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

void record_selection(const RunFlags& flags, const Survey& survey, const Listings& listings,
                      EventSink& sink) {
  sink.record(RunStarted{.sanrun_version = SANRUN_VERSION,
                         .unix_time = std::time(nullptr),
                         .working_directory = std::filesystem::current_path(),
                         .shard = survey.shard.value.index,
                         .shard_count = survey.shard.value.count,
                         .shard_origin = survey.shard.origin,
                         .tests_in_all_shards = survey.tests_in_all_shards,
                         .jobs = static_cast<std::uint32_t>(survey.jobs),
                         .allow_skipped = flags.allow_skipped,
                         .suppressions = survey.suppressions.rules,
                         .rerun_words = flags.rerun_words(survey),
                         .arch = survey.devices.empty() ? "" : survey.devices.front().arch});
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
    Survey survey(flags_.survey, trailing, flags_.is_required("gpu"));
    ExecutionSettings settings = flags_.settings(survey.jobs);
    if (flags_.timeout) survey.limits.test_seconds = parse_seconds(*flags_.timeout, "--timeout");
    if (flags_.run_timeout) survey.limits.run_seconds = parse_seconds(*flags_.run_timeout, "--run-timeout");
    settings.needs_a_test_to_run = !flags_.require.empty();
    if (flags_.is_required("asan")) require_asan_checks(survey.targets);
    RunOutput output(settings.result_folder);

    Workers workers(survey.jobs, survey.jobs_per_device, survey.limits, survey.scratch.path());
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
      if (const auto obstacle = first_obstacle(listings))
        throw MachineError(fmt::format("{}\n{}", *obstacle, kept));
    }

    output.begin();
    record_selection(flags_, survey, listings, output);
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
