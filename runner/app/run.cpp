// sanrun run: runs the selected tests and writes a result folder.
#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/session.hpp"
#include "frameworks/gtest.hpp"
#include "os/paths.hpp"
#include "os/self.hpp"
#include "results/baseline_folder.hpp"

namespace sanrun {
namespace {

// So that the flags give the same environment from another shell and folder.
void spell_out_environment(Settings& settings) {
  const EnvironmentRequest asked = settings.environment();
  settings.replace(setting::rocm, rocm_tree(asked).value_or(""));
  settings.replace(setting::suppressions, "");
  for (const std::string& name : asked.suppressions)
    settings.add(setting::suppressions, is_shipped_set(name) ? name : absolute_path(name).string());
  settings.replace(setting::env, "");
  for (const auto& [name, value] : portable_overrides(asked))
    settings.add(setting::env, fmt::format("{}={}", name, value));
}

// The same where a suite or CTest sets variables, which must beat what is inherited and lose to --env:
// an `env` that restores the `variables`, and this folder if need be.
std::vector<std::string> env_prefix(const Environment& own, std::set<std::string> variables,
                                    bool needs_folder) {
  Environment kept = portable_overrides({.inherited = own});
  for (const char* name : {"THEROCK_BIN_DIR", "ROCM_PATH", "BOOST_TEST_RUN_FILTERS"}) {
    if (own.contains(name)) variables.insert(name);
  }
  std::vector<std::string> words;
  if (needs_folder) words = {"-C", std::filesystem::current_path()};
  for (const std::string& name : variables) {
    if (const auto value = own.find(name); value != own.end()) {
      kept.insert_or_assign(name, value->second);
    } else {
      words.insert(words.end(), {"-u", name});
    }
  }
  for (const auto& [name, value] : kept) words.push_back(fmt::format("{}={}", name, value));
  if (!words.empty()) words.insert(words.begin(), "env");
  return words;
}

// The start of a command that runs a test of this run again, and leaves this run's folder alone. It takes
// the settings without the suite's, because such a command reads the suite again.
std::vector<std::string> rerun_words(Settings typed, const LoadedSuite& suite,
                                     const TestSelection& selection) {
  const bool by_entry = shapes_entries(typed);
  const bool by_suite = has_suite_files(typed);
  const bool has_shard_variables =
      !selection.shard.origin.empty() && selection.shard.origin != setting::shard.flag();
  typed.replace(setting::shard, by_suite || has_shard_variables ? "1/1" : "");
  if (selection.jobs != 1) typed.replace(setting::jobs, "");
  selection.order.spell_out(typed);
  // As they came out, whatever the variables for the category and the GPU say later.
  typed.replace(setting::suite, suite.path);
  typed.replace(setting::kfd_platform, suite.kfd_platform);
  typed.replace(setting::category, suite.category.value);
  typed.replace(setting::arch, suite.arch.name);

  std::vector<std::string> words;
  if (by_entry) {
    const bool may_hold_paths =
        by_suite || typed.has(setting::env) || typed.has(setting::suppressions) || typed.has(setting::wrap);
    words = env_prefix(typed.inherited, suite.variables_read, may_hold_paths);
  } else {
    spell_out_environment(typed);
  }
  const bool is_rerun = std::filesystem::path(typed.text(setting::out)).filename() == "sanrun-rerun";
  words.insert(words.end(), {own_command(), "run", "--out", is_rerun ? "sanrun-rerun-2" : "sanrun-rerun"});
  for (std::string& word : typed.printed_words(by_entry, by_suite)) words.push_back(std::move(word));
  return words;
}

int record_skip(const LoadedSuite& suite, const Settings& settings) {
  RunOutput output(execution_settings(settings, 1).result_folder, chosen_reports(settings));
  const RunStarted start =
      start_of(suite, choose_shard(settings.given(setting::shard), user_variables(settings.environment())));
  output.begin();
  output.record(start);
  for (const std::string& warning : suite.warnings) output.record(WarningRaised{warning});
  output.record(RunEnded{});
  return output.finish();
}

}  // namespace

int run_tests(const Settings& typed) {
  Settings settings = typed;
  const LoadedSuite suite = load_suite(settings);
  const std::optional<Baseline> baseline = read_baseline(settings.given(setting::baseline));
  if (!suite.skip_reason.empty()) return record_skip(suite, settings);
  Session session(settings, suite);
  RunOutput output(session.execution.result_folder, chosen_reports(settings));
  session.begin(output);

  RunStarted start = session.start();
  start.rerun_words = rerun_words(typed, suite, session.selection);
  start.reruns_by_entry = shapes_entries(typed);
  start.rerun_arguments = sort_gtest_arguments(typed.arguments, {}).passed_on;
  session.foresee_failures(start, baseline);
  output.record(start);
  session.record_selection(output);
  if (baseline) record_baseline(*baseline, [&](const Event& event) { output.record(event); });
  session.execute(output);
  return output.finish();
}

}  // namespace sanrun
