#include "cli/run_flags.hpp"

#include "config/values.hpp"
#include "model/overloaded.hpp"
#include "os/paths.hpp"
#include "os/self.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t most_confirmations = 1'000'000;

template <typename Action>
void for_each_restored(RunFlags& flags, Action action) {
  action("timeout", flags.timeout);
  action("retries", flags.retries);
  action("isolate", flags.isolate);
  action("confirm", flags.confirm);
  action("death_reports", flags.death_reports);
  action("require", flags.require);
  action("allow_skipped", flags.allow_skipped);
  action("jobs", flags.survey.jobs);
  action("filter", flags.survey.filters);
  action("startup_timeout", flags.survey.startup_timeout);
  action("no_probe", flags.survey.no_probe);
  action("rocm", flags.survey.environment.rocm);
  action("resource_spec_file", flags.survey.sources.ctest.resource_spec_file);
  action("jobs_per_gpu", flags.survey.gpu.jobs_per_gpu);
  action("gpus_per_test", flags.survey.gpu.gpus_per_test);
  action("device_leaks", flags.survey.gpu.device_leaks);
  action("health_check", flags.survey.gpu.health_check);
  action("no_device_wait", flags.survey.gpu.no_device_wait);
  action("wrap", flags.survey.gpu.wrap);
}

}  // namespace

void RunFlags::declare(Flags& flags) {
  survey.declare(flags);
  flags.value("--out", "DIR", out, "The result folder (default: sanrun-out)");
  reports.declare(flags);
  baseline.declare(flags);
  flags.value("--timeout", "TIME", timeout, "Limit for one test, such as 90, 90s, 10m or 2h (default: 15m)");
  flags.value("--run-timeout", "TIME", run_timeout,
              "Stop in time to have the reports written by then; the rest is not-run");
  flags.value("--retries", "N", retries,
              "Run a failed test up to N more times; a pass marks it flaky (default: 0)");
  flags.value("--isolate", "batch|test", isolate, "Many tests a process, or one (default: batch)");
  flags.value("--confirm", "N|all", confirm,
              "Launches for rechecks, beyond those that are free (default: 12)");
  flags.value("--death-reports", "warn|fail", death_reports,
              "For a death test whose child dies of a report (default: warn)");
  flags.repeated("--require", "gpu,asan", require,
                 "Exit 3 without a GPU, without ASan's checks, or if every test skips itself");
  flags.toggle("--fail-fast", fail_fast,
               "Start no further test after the first red one; the rest is not-run");
  flags.toggle("--stream", stream, "Show the tests' output as it comes");
  flags.toggle("--allow-skipped", allow_skipped, "Accept a global set-up that skips every test");
  survey.gpu.declare_for_running(flags);
}

RunFlags RunFlags::with_settings_of(const Plan& plan) const {
  RunFlags all = *this;
  all.survey.adopt(plan);
  plan.give("out", all.out);
  plan.give("retries", all.retries);
  plan.give("require", all.require);
  return all;
}

ExecutionSettings RunFlags::settings(std::size_t jobs) const {
  ExecutionSettings settings{.jobs = jobs,
                             .keeps_together = survey.replay.has_value(),
                             .fails_fast = fail_fast,
                             .policy = {.allow_skipped = allow_skipped},
                             .result_folder = out.value_or("sanrun-out")};
  if (isolate) settings.isolates_tests = parse_choice(*isolate, "--isolate", {"batch", "test"}) == "test";
  if (retries) settings.policy.retries = parse_count(*retries, "--retries", 0, most_retries);
  if (confirm) {
    settings.policy.confirm =
        lower_case(trim(*confirm)) == "all"
            ? Policy::confirm_all
            : parse_count(*confirm, "--confirm, unless it is 'all',", 0, most_confirmations);
  }
  if (death_reports) {
    settings.policy.death_reports_fail =
        parse_choice(*death_reports, "--death-reports", {"warn", "fail"}) == "fail";
  }
  return settings;
}

bool RunFlags::is_required(std::string_view what) const {
  const Requirements required = parse_requirements(require, "--require");
  return what == "gpu" ? required.gpu : required.asan;
}

std::map<std::string, std::vector<std::string>> RunFlags::to_restore(const Survey& done) const {
  RunFlags all = *this;
  all.survey.filters.clear();
  if (done.listing_filter) all.survey.filters.push_back(*done.listing_filter);
  all.survey.environment.rocm = rocm_tree(survey.environment.request());
  if (auto& file = all.survey.sources.ctest.resource_spec_file) file = absolute_path(*file);

  std::map<std::string, std::vector<std::string>> recorded;
  for_each_restored(all, Overloaded{[&](const char* name, const std::optional<std::string>& value) {
                                      if (value) recorded[name] = {*value};
                                    },
                                    [&](const char* name, const std::vector<std::string>& values) {
                                      if (!values.empty()) recorded[name] = values;
                                    },
                                    [&](const char* name, bool is_on) {
                                      if (is_on) recorded[name] = {"on"};
                                    }});
  return recorded;
}

void RunFlags::restore(const std::map<std::string, std::vector<std::string>>& recorded) {
  Plan plan{.flags = recorded};
  std::erase_if(plan.flags, [](const auto& flag) { return flag.second.empty(); });
  for_each_restored(*this,
                    Overloaded{[&](const char* name, bool& is_on) { is_on |= recorded.contains(name); },
                               [&](const char* name, auto& flag) { plan.give(name, flag); }});
}

std::vector<std::string> RunFlags::rerun_words(const Plan& plan, const Survey& done) const {
  const bool is_rerun = std::filesystem::path(out.value_or("")).filename() == "sanrun-rerun";
  std::vector<std::string> words{own_command(), "run", "--out", is_rerun ? "sanrun-rerun-2" : "sanrun-rerun"};
  const auto add = [&](const char* flag, const std::optional<std::string>& value) {
    if (value) words.insert(words.end(), {flag, *value});
  };
  const bool by_entry = survey.sources.shapes_entries();
  if (by_entry || (!done.shard.origin.empty() && done.shard.origin != "--shard")) add("--shard", "1/1");
  add("--timeout", timeout);
  add("--startup-timeout", survey.startup_timeout);
  add("--death-reports", death_reports);
  add("--isolate", isolate);
  if (done.jobs == 1) add("-j", survey.jobs);
  for (const std::string& what : require) add("--require", what);
  if (allow_skipped) words.emplace_back("--allow-skipped");
  add("--framework", survey.sources.request.framework);
  if (survey.no_probe) words.emplace_back("--no-probe");
  for (std::string& word : by_entry ? survey.sources.as_words(plan) : survey.environment.as_words())
    words.push_back(std::move(word));
  for (std::string& word : survey.gpu.as_words()) words.push_back(std::move(word));
  return by_entry ? survey.environment.around(words, plan.variables_read) : words;
}

}  // namespace sanrun
