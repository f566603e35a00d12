#include "cli/rerun_setup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cli/shell_environment.hpp"
#include "os/paths.hpp"
#include "os/self.hpp"
#include "rerun/restoration.hpp"

namespace sanrun {

RerunSetup::RerunSetup(const Results& earlier, std::vector<Case> cases, RunFlags typed,
                       const std::optional<std::string>& root)
    : earlier_(&earlier),
      cases_(std::move(cases)),
      flags_(std::move(typed)),
      plan_{.suite = run().suite,
            .category = {run().category, "the earlier run"},
            .gates = run().gates,
            .known = run().known,
            .entries = entries_to_rerun(earlier, cases_)} {
  if (root) relocation_ = Relocation(*root, plan_.entries);
  fit_entries(plan_.entries, earlier, relocation_, plan_.warnings);
  restore_flags();
  restore_environment();
}

void RerunSetup::restore_flags() {
  auto recorded = run().settings.flags;
  for (const std::string name : {"rocm", "resource_spec_file", "wrap"}) {
    if (!recorded.contains(name) || recorded[name].empty()) continue;
    std::string& value = recorded[name].front();
    value = relocation_.moved(value);
    if (name == "wrap" || is_file(value) || is_folder(value)) continue;
    plan_.warnings.push_back(fmt::format("the earlier run used {}, which is not here", value));
    recorded.erase(name);
  }
  flags_.restore(recorded);
  flags_.survey.shard = "1/1";
}

void RerunSetup::restore_environment() {
  EnvironmentFlags& environment = flags_.survey.environment;
  restored_variables_ = fit_variables(run().settings.inherited, relocation_, plan_.warnings);
  environment.inherited = laid_over(inherited_environment(), restored_variables_);
  for (const auto& [name, value] : fit_variables(run().settings.overrides, relocation_, plan_.warnings)) {
    environment.assignments.insert(environment.assignments.begin(), fmt::format("{}={}", name, value));
  }
  std::string rules;
  for (const SuppressionRule& rule : run().suppressions) rules += rule.rule + "\n";
  if (rules.empty()) return;
  environment.suppressions.insert(environment.suppressions.begin(), scratch_.path() / "earlier-run.supp");
  write_file(environment.suppressions.front(), rules);
}

std::unique_ptr<Session> RerunSetup::session(const Depth& depth) const {
  RunFlags flags = flags_;
  for (std::string& assignment : depth.assignments(user_variables(flags.survey.environment.request()))) {
    flags.survey.environment.assignments.push_back(std::move(assignment));
  }
  return std::make_unique<Session>(flags, plan_, std::vector<std::string>());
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
  const std::vector<Target>& targets = session.survey.targets;
  return static_cast<BinaryIndex>(std::ranges::find(targets, earlier_->binaries[binary].name, &Target::name) -
                                  targets.begin());
}

void RerunSetup::give_batches(Session& session, const std::vector<std::vector<TestIndex>>& batches) const {
  session.settings.given_batches.clear();
  for (const std::vector<TestIndex>& batch : batches) {
    const BinaryIndex binary = target_of(session, earlier_->tests[batch.front()].binary());
    std::vector<TestIndex> tests;
    for (const TestIndex test : batch) {
      if (const auto now = session.survey.targets.at(binary).tests.find(earlier_->tests[test].name()))
        tests.push_back(*now);
    }
    std::ranges::sort(tests);
    session.settings.given_batches[binary].push_back(std::move(tests));
  }
}

BareRun RerunSetup::bare_run(const Session& session, const Case& one) const {
  BareRun run{.title = one.title,
              .target = &session.survey.targets.at(target_of(session, one.binary)),
              .finding = one.finding,
              .status = one.subject ? earlier_->tests[*one.subject].status() : Status::failed};
  for (const TestIndex test : one.tests()) run.names.push_back(earlier_->tests[test].name());
  return run;
}

ScriptWriter RerunSetup::script_writer(const Session& session) const {
  return {session.survey.targets, session.survey.limits, restored_variables_,
          cache_folder(inherited_environment()) / "rerun"};
}

}  // namespace sanrun
