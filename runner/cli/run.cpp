// sanrun run: runs the selected tests and writes a result folder.
#include <memory>

#include "cli/session.hpp"
#include "frameworks/gtest.hpp"

namespace sanrun {
namespace {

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

class RunCommand : public Command {
 public:
  void declare(Flags& flags) override { flags_.declare(flags); }

  int execute(const std::vector<std::string>& trailing) override {
    const Plan plan = flags_.survey.plan(trailing);
    const RunFlags flags = flags_.with_settings_of(plan);
    const std::optional<Baseline> baseline = flags.baseline.read();
    if (!plan.skip_reason.empty()) return record_skip(plan, flags);
    Session session(flags, plan, trailing);
    RunOutput output(session.settings.result_folder, flags.reports.chosen());
    session.begin(output);

    RunStarted start = session.start();
    // With the flags as typed, because such a command reads the suite's own settings again.
    start.rerun_words = flags_.rerun_words(plan, session.survey);
    start.reruns_by_entry = flags_.survey.sources.shapes_entries();
    start.rerun_arguments = sort_gtest_arguments(trailing, {}).passed_on;
    output.record(start);
    session.record_selection(output);
    if (baseline) record_baseline(*baseline, [&](const Event& event) { output.record(event); });
    session.execute(output);
    return output.finish();
  }

 private:
  RunFlags flags_;
};

}  // namespace

std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }

}  // namespace sanrun
