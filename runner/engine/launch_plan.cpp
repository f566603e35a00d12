#include "engine/launch_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/devices.hpp"
#include "probe/protocol.hpp"
#include "sanitizer/options.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

// GoogleTest copies its filter twice a test, which from about here costs milliseconds.
bool is_costly(std::string_view filter, std::size_t test_count) {
  return filter.size() > 100'000 || filter.size() * test_count > 2'000'000;
}

class ProbeSettings {
 public:
  void add(std::string_view key, std::string_view value) {
    text_.append(key).append("=").append(value) += '\0';
  }
  void add_if(bool condition, std::string_view key) {
    if (condition) add(key, "1");
  }
  void add_options(std::string_view key, const Environment& environment) {
    for (const auto& [name, value] : environment) {
      if (is_options_variable(name)) add(key, fmt::format("{}={}", name, value));
    }
  }
  std::string take() { return std::move(text_); }

 private:
  std::string text_;
};

Environment reporting_to(Environment environment, const std::string& path) {
  set_common_option(environment, "log_path", path);
  set_common_option(environment, "log_exe_name", "0");
  set_common_option(environment, "log_suffix", "");
  return environment;
}

Environment listing_objects(Environment environment) {
  set_option(environment, options_variable(Tool::lsan), "report_objects", "1");
  return environment;
}

std::string preload_setting(const std::string& value) {
  return value.empty() ? "LD_PRELOAD" : "LD_PRELOAD=" + value;
}

void add_settings_for_children(ProbeSettings& settings, const Target& target, const LaunchPlace& place) {
  namespace key = probe::setting;
  const TestEnvironment& plain = target.environment;
  settings.add_options(key::child_variable,
                       reporting_to(plain.variables, place.folder / probe::child_report_name));
  settings.add(key::child_variable, preload_setting(plain.user_preload));
  settings.add(key::child_variable, probe::settings_variable);
  settings.add_options(key::death_test_variable, reporting_to(plain.variables, "stderr"));
  if (const auto preload = value_of(plain.variables, "LD_PRELOAD");
      preload && *preload != plain.user_preload) {
    settings.add(key::reexec_variable, preload_setting(*preload));
  }
}

ProbeSettings settings_for(const Target& target, const Batch& batch, const LaunchPlace& place) {
  namespace key = probe::setting;
  ProbeSettings settings;
  settings.add(key::version, probe::protocol_version);
  settings.add(key::target, target.path().native());
  settings.add(key::channel, place.channel.native());
  settings.add(key::token, place.token);
  settings.add(key::folder, place.folder.native());
  settings.add_if(target.environment.checks_leaks, key::check_leaks);
  settings.add_if(target.is_plain(), key::one_test);
  settings.add_if(batch.check_every_test, key::check_every_test);
  settings.add_if(batch.retire_after_report, key::retire_after_report);
  settings.add_if(target.gpu.waits && target.environment.binary.gpu_vendor, key::wait_for_devices);
  settings.add_if(target.device_leaks() != DeviceLeaks::off, key::follow_device_objects);
  for (const std::string& address : target.function_addresses) settings.add(key::function, address);
  add_settings_for_children(settings, target, place);
  return settings;
}

Environment environment_for(const Target& target, const Batch& batch, const LaunchPlace& place) {
  const std::string own_reports = place.folder / probe::own_report_name;
  if (target.is_plain()) {
    // No listing has shown that the probe works here, so the runtime makes its own leak check.
    return reporting_to(target.probed_environment.value_or(target.environment).variables, own_reports);
  }
  if (target.probed_environment) {
    Environment environment =
        listing_objects(reporting_to(target.probed_environment->variables, own_reports));
    // The probe makes that check.
    set_common_option(environment, "leak_check_at_exit", "0");
    return environment;
  }
  if (batch.reports_to_stderr) return reporting_to(target.environment.variables, "stderr");
  Environment environment = reporting_to(target.environment.variables, own_reports);
  // Its lines are the only proof that a clean check ran.
  set_option(environment, options_variable(Tool::lsan), "log_threads", "1");
  return environment;
}

std::string filter_for(const Target& target, const Batch& batch) {
  std::vector<std::string_view> names;
  names.reserve(batch.tests.size());
  for (const TestIndex test : batch.tests) names.emplace_back(target.tests[test].name);
  return gtest_filter_for(names, target.tests.all());
}

void add_framework_words(const Target& target, const Batch& batch, const LaunchPlace& place, LaunchPlan& plan,
                         ProbeSettings& settings) {
  if (batch.purpose == Purpose::list || batch.tests.size() == target.runnable_in_listing) {
    if (target.arguments.filter) plan.words.push_back("--gtest_filter=" + *target.arguments.filter);
  } else {
    std::string filter = filter_for(target, batch);
    plan.has_stand_in_filter =
        target.uses_probe() && target.probe_installs_filters && is_costly(filter, batch.tests.size());
    if (plan.has_stand_in_filter) {
      // Too long for a short string's own buffer, and no test's name.
      const std::string stand_in = "the_tests_of_this_batch.as_selected_by_the_sanrun_probe";
      settings.add(probe::setting::filter_stand_in, stand_in);
      settings.add(probe::setting::filter, filter);
      filter = stand_in;
    }
    plan.words.push_back("--gtest_filter=" + filter);
  }
  if (batch.purpose == Purpose::list) {
    plan.words.emplace_back("--gtest_list_tests");
  } else {
    plan.words.push_back(place.stream_port
                             ? fmt::format("--gtest_stream_result_to=127.0.0.1:{}", *place.stream_port)
                             : std::string(probe::stream_flag));
  }
  if (batch.purpose == Purpose::list || !target.uses_probe() || !target.probe_tells_skips) {
    plan.framework_file = framework_file_in(place.folder);
    plan.words.push_back("--gtest_output=xml:" + plan.framework_file.string());
  }
}

void wrap(const Target& target, const LaunchPlace& place, LaunchPlan& plan) {
  std::vector<std::string> words = target.gpu.wrapper;
  const auto add_default = [&](const std::string& flag, const std::string& value) {
    if (std::ranges::any_of(words, [&](const std::string& word) { return word.starts_with(flag); })) return;
    words.insert(words.end(), {flag, value});
  };
  std::string preload = value_of(plan.environment, "LD_PRELOAD").value_or("");
  if (target.is_under_compute_sanitizer()) {
    plan.wrapper_log = place.folder / "wrapper.log";
    add_default("--report-api-errors", "no");  // tests provoke those on purpose
    add_default("--require-cuda-init", "no");
    words.insert(words.end(), {"--target-processes", "all", "--log-file", plan.wrapper_log});
    // Its own preload, which ASan does not survive, is not needed and is replaced.
    if (preload.empty()) preload = target.environment.binary.shared_runtime;
  }
  // The wrapper itself must load neither the probe nor a sanitizer's runtime.
  plan.environment.erase("LD_PRELOAD");
  if (!preload.empty()) words.insert(words.end(), {"/bin/sh", "-c", R"(LD_PRELOAD="$0" exec "$@")", preload});
  plan.words.insert(plan.words.begin(), words.begin(), words.end());
}

}  // namespace

std::filesystem::path framework_file_in(const std::filesystem::path& folder) {
  return folder / "framework.xml";
}

LaunchPlan plan_launch(const Target& target, const Batch& batch, const LaunchPlace& place) {
  LaunchPlan plan{.words = {target.path()}, .environment = environment_for(target, batch, place)};
  plan.words.insert(plan.words.end(), target.arguments.passed_on.begin(), target.arguments.passed_on.end());
  plan.environment[std::string(probe::place_variable)] = place.mark + std::string(probe::phase_digits, '0');
  ProbeSettings settings = target.uses_probe() ? settings_for(target, batch, place) : ProbeSettings();

  if (target.is_plain()) {
    remove_gtest_shard_variables(plan.environment);
  } else {
    remove_gtest_variables(plan.environment);
    add_framework_words(target, batch, place, plan, settings);
  }
  if (target.uses_probe()) {
    plan.probe_settings = settings.take();
    plan.probe_settings_file = place.folder / "settings";
    plan.environment[std::string(probe::settings_variable)] = plan.probe_settings_file;
  }
  pin_devices(plan.environment, place.devices);
  if (!target.gpu.wrapper.empty() && batch.purpose != Purpose::list) wrap(target, place, plan);
  return plan;
}

}  // namespace sanrun
