#include "app/rerun_setup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "app/shell_environment.hpp"
#include "os/paths.hpp"
#include "os/self.hpp"
#include "report/repetitions.hpp"
#include "rerun/restoration.hpp"

namespace sanrun {

RerunSetup::RerunSetup(RerunRequest request)
    : earlier_(request.earlier),
      cases_(std::move(request.cases)),
      settings_(std::move(request.settings)),
      lasting_folder_(std::move(request.lasting_folder)),
      suite_{.name = run().suite,
             .category = {run().category, "the earlier run"},
             .gates = run().gates,
             .known = run().known,
             .entries = entries_to_rerun(*earlier_, cases_)} {
  if (const auto root = settings_.given(setting::root)) relocation_ = Relocation(*root, suite_.entries);
  fit_entries(suite_.entries, *earlier_, relocation_, suite_.warnings);
  restore_settings(settings_, run().settings.flags, relocation_, suite_.warnings);
  settings_.replace(setting::shard, "1/1");
  limit_repetitions();
  restore_environment();
}

// An earlier --until-fail would never end once its bug is mended. One that is typed is meant so.
void RerunSetup::limit_repetitions() {
  if (settings_.source(setting::until_fail) == SettingSource::flag) {
    if (settings_.source(setting::repeat) != SettingSource::flag) settings_.replace(setting::repeat, "");
  } else if (settings_.is_on(setting::until_fail) && !settings_.has(setting::repeat)) {
    constexpr std::uint64_t margin = 10;
    std::uint64_t most = margin;
    for (const Case& one : cases_) {
      for (const TestIndex test : one.subject ? std::span(&*one.subject, 1) : one.tests())
        most = std::max(most, failure_rate(*earlier_, earlier_->tests[test]).repetitions);
    }
    settings_.add(setting::repeat,
                  std::to_string(std::min<std::uint64_t>(margin * most, setting::repeat.type.most)));
  }
}

void RerunSetup::restore_environment() {
  restored_variables_ = fit_variables(run().settings.inherited, relocation_, suite_.warnings);
  settings_.inherited = laid_over(settings_.inherited, restored_variables_);
  for (const auto& [name, value] : fit_variables(run().settings.overrides, relocation_, suite_.warnings))
    settings_.add(setting::env, fmt::format("{}={}", name, value), SettingSource::earlier_run);
  std::string rules;
  for (const SuppressionRule& rule : run().suppressions) rules += rule.rule + "\n";
  if (rules.empty()) return;
  const std::filesystem::path file = scratch_.path() / "earlier-run.supp";
  write_file(file, rules);
  settings_.add(setting::suppressions, file, SettingSource::earlier_run);
}

std::unique_ptr<Session> RerunSetup::session() const {
  return std::make_unique<Session>(settings_, suite_, lasting_folder_);
}

RunStarted RerunSetup::start(const Session& session) const {
  RunStarted start = session.start();
  start.rerun_of = run().run_id;
  start.rerun_words = {own_command(), "rerun"};
  start.shard_origin.clear();
  start.arch = run().arch;
  std::map<std::string, const SuppressionRule*> originals;
  for (const SuppressionRule& rule : run().suppressions) originals.emplace(rule.rule, &rule);
  for (SuppressionRule& rule : start.suppressions) {
    if (originals.contains(rule.rule)) rule = *originals[rule.rule];
  }
  return start;
}

BinaryIndex RerunSetup::target_of(const Session& session, BinaryIndex binary) const {
  const std::vector<Target>& targets = session.selection.targets;
  return static_cast<BinaryIndex>(std::ranges::find(targets, earlier_->binaries[binary].name, &Target::name) -
                                  targets.begin());
}

void RerunSetup::give_batches(Session& session, const std::vector<std::vector<TestIndex>>& batches) const {
  session.execution.given_batches.clear();
  for (const std::vector<TestIndex>& batch : batches) {
    const BinaryIndex binary = target_of(session, earlier_->tests[batch.front()].binary());
    std::vector<TestIndex> tests;
    for (const TestIndex test : batch) {
      if (const auto now = session.selection.targets.at(binary).tests.find(earlier_->tests[test].name()))
        tests.push_back(*now);
    }
    std::ranges::sort(tests);
    session.execution.given_batches[binary].push_back(std::move(tests));
  }
}

BareRun RerunSetup::bare_run(const Session& session, const Case& one) const {
  BareRun run{.title = one.title,
              .target = &session.selection.targets.at(target_of(session, one.binary)),
              .finding = one.finding,
              .status = one.subject ? earlier_->tests[*one.subject].status() : Status::failed,
              .repetitions = session.execution.policy.repeats.times};
  for (const TestIndex test : one.tests()) run.names.push_back(earlier_->tests[test].name());
  return run;
}

ScriptWriter RerunSetup::script_writer(const Session& session) const {
  return {session.selection.targets, session.selection.limits, restored_variables_,
          cache_folder(inherited_environment()) / "rerun"};
}

}  // namespace sanrun
