#include "launch/launch_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frameworks/gtest.hpp"
#include "gpu/devices.hpp"
#include "options/options.hpp"
#include "os/commands.hpp"
#include "os/self.hpp"
#include "probe/protocol.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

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
  settings.add_if(target.reports_in_output(), key::follow_lines);
  if (batch.purpose == Purpose::list && !target.needs_listing_file && target.framework == Framework::gtest)
    settings.add(key::printed_listing, framework_file_in(place.folder).native());
  settings.add_if(batch.leak_checks != LeakChecks::now_and_then, key::check_every_test);
  settings.add_if(batch.leak_checks == LeakChecks::around_tests, key::check_test_ends);
  settings.add_if(batch.retire_after_report, key::retire_after_report);
  settings.add_if(target.gpu.waits, key::wait_for_devices);
  settings.add_if(target.device_leaks() != DeviceLeaks::off, key::follow_device_objects);
  for (const std::string& address : target.symbol_addresses) settings.add(key::symbol, address);
  add_settings_for_children(settings, target, place);
  return settings;
}

Environment environment_for(const Target& target, const Batch& batch, const LaunchPlace& place) {
  const std::string own_reports = place.folder / probe::own_report_name;
  if (target.is_plain()) {
    // No listing has shown that the probe works here, so the runtime makes its own leak check.
    Environment environment =
        reporting_to(target.probed_environment.value_or(target.environment).variables, own_reports);
    if (target.uses_probe()) set_option(environment, options_variable(Tool::lsan), "report_objects", "1");
    return environment;
  }
  if (target.probed_environment) {
    Environment environment = reporting_to(target.probed_environment->variables, own_reports);
    set_option(environment, options_variable(Tool::lsan), "report_objects", "1");
    // The probe makes the last leak check.
    set_common_option(environment, "leak_check_at_exit", "0");
    return environment;
  }
  if (batch.reports_to_stderr) return reporting_to(target.environment.variables, "stderr");
  Environment environment = reporting_to(target.environment.variables, own_reports);
  // Its lines are the only proof that a clean check ran.
  set_option(environment, options_variable(Tool::lsan), "log_threads", "1");
  return environment;
}

void ask_for_whole_stacks(const Target& target, const Batch& batch, Environment& environment) {
  set_common_option(environment, "fast_unwind_on_malloc", "0");
  set_common_option(environment, "malloc_context_size", "200");
  if (batch.keeps_libraries)
    environment = with_preload(target.environment, environment, "libsanrun-keep-loaded.so");
}

std::optional<Stride> stride_of(const Target& target, std::span<const TestIndex> batch) {
  std::vector<TestIndex> runnable;
  for (TestIndex test = target.tests.first(); test < target.tests.end(); ++test) {
    if (target.is_runnable(target.tests[test])) runnable.push_back(test);
  }
  if (runnable.size() != target.runnable_in_listing) return std::nullopt;
  const auto place_of = [&](TestIndex test) {
    return static_cast<std::size_t>(std::ranges::lower_bound(runnable, test) - runnable.begin());
  };
  const Stride stride{place_of(batch[0]), place_of(batch[1]) - place_of(batch[0])};
  if (stride.index >= stride.count) return std::nullopt;
  std::size_t place = stride.index;
  for (const TestIndex test : batch) {
    if (place >= runnable.size() || runnable[place] != test) return std::nullopt;
    place += stride.count;
  }
  return place >= runnable.size() ? std::optional(stride) : std::nullopt;
}

std::vector<std::string_view> names_of(const Target& target, std::span<const TestIndex> batch) {
  std::vector<std::string_view> names;
  names.reserve(batch.size());
  for (const TestIndex test : batch) names.emplace_back(target.tests[test].name);
  return names;
}

RunRequest run_request_for(const Target& target, std::span<const TestIndex> batch, std::size_t repetitions,
                           const LaunchPlace& place) {
  constexpr std::size_t fewest_for_a_stride = 100;
  return {.arguments = &target.arguments,
          .all_tests = &target.tests.all(),
          .names = names_of(target, batch),
          .is_everything = batch.size() == target.runnable_in_listing,
          .stride = target.probe_selects_by_stride && batch.size() >= fewest_for_a_stride
                        ? stride_of(target, batch)
                        : std::nullopt,
          .file = framework_file_in(place.folder),
          .selection_file = place.folder / "selection",
          .port = place.stream_port,
          .probe_installs_filters = target.uses_probe() && target.probe_installs_filters,
          .probe_tells_skips = target.probe_tells_skips,
          .repetitions = repetitions};
}

// Where no probe turns the framework's handlers away, the runtime can.
void keep_runtimes_handlers(Environment& environment) {
  const std::string variable = options_variable(Tool::asan);
  const Options users(value_of(environment, variable).value_or(""), variable);
  for (const char* option : {"handle_segv", "handle_sigfpe"}) {
    if (!users.get(option)) set_option(environment, variable, option, "2");
  }
}

int tsan_exit_code_in(const Environment& environment) {
  constexpr int usual_code = 66;
  const std::string variable = options_variable(Tool::tsan);
  const Options options(value_of(environment, variable).value_or(""), variable);
  return static_cast<unsigned char>(
      parse_integer<int>(options.get("exitcode").value_or("")).value_or(usual_code));
}

std::vector<std::string> plan_tests(const Target& target, const RunRequest& request, LaunchPlan& plan,
                                    ProbeSettings& settings) {
  namespace key = probe::setting;
  const FrameworkTraits traits = target.adapter->traits();
  Invocation call = target.adapter->invocation(request);
  plan.reader = target.adapter->reader(request);
  if (call.writes_results) plan.framework_results = request.file;
  if (!call.selection.empty()) plan.files[request.selection_file] = std::move(call.selection);
  if (!target.uses_probe()) {
    if (!traits.log_marks.empty()) plan.framework_log = request.file;
    if (traits.handles_signals) keep_runtimes_handlers(plan.environment);
  }
  settings.add_if(traits.handles_signals, key::keep_signal_handlers);
  for (const LogMark& mark : traits.log_marks)
    settings.add(key::log_mark, static_cast<char>(mark.boundary) + std::string(mark.text));
  if (request.stride && call.selects_by_stride) {
    plan.selects_by_stride = true;
    settings.add(key::shard_count, std::to_string(request.stride->count));
    settings.add(key::shard_index, std::to_string(request.stride->index));
  }
  plan.has_stand_in_filter = !call.filter_stand_in.empty();
  if (plan.has_stand_in_filter) {
    settings.add(key::filter_stand_in, call.filter_stand_in);
    settings.add(key::filter, call.filter);
  }
  return std::move(call.arguments);
}

std::vector<std::string> plan_arguments(const Target& target, const Batch& batch, const LaunchPlace& place,
                                        LaunchPlan& plan, ProbeSettings& settings) {
  if (!target.keeps_shard_variables()) remove_gtest_shard_variables(plan.environment);
  if (target.is_plain()) return target.arguments.passed_on;
  target.adapter->remove_variables(plan.environment);
  const std::filesystem::path file = framework_file_in(place.folder);
  if (!target.adapter->traits().log_marks.empty())
    settings.add(probe::setting::framework_file, file.native());
  if (batch.purpose != Purpose::list)
    return plan_tests(target, run_request_for(target, batch.tests, batch.repetitions.value_or(1), place),
                      plan, settings);
  if (batch.selects_nothing) return target.adapter->invocation({.arguments = &target.arguments}).arguments;
  if (target.reports_in_output()) plan.standard_output = file;
  return target.adapter->arguments_to_list(target.arguments, file);
}

void prepend(std::vector<std::string>& words, const std::vector<std::string>& first) {
  words.insert(words.begin(), first.begin(), first.end());
}

// What starts the program must load neither the probe nor a sanitizer's runtime.
void preload_only_into_program(const std::string& preload, LaunchPlan& plan) {
  plan.environment.erase("LD_PRELOAD");
  if (!preload.empty()) prepend(plan.words, words_to_preload(preload));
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
  preload_only_into_program(preload, plan);
  prepend(plan.words, words);
}

}  // namespace

std::filesystem::path framework_file_in(const std::filesystem::path& folder) {
  return folder / "framework.xml";
}

std::string narrower_filter_for(const Target& target, std::span<const TestIndex> tests) {
  return target.adapter->narrower_filter(names_of(target, tests), target.tests.all()) + '\0';
}

LaunchPlan plan_launch(const Target& target, const Batch& batch, const LaunchPlace& place) {
  LaunchPlan plan{.environment = environment_for(target, batch, place)};
  plan.environment[std::string(probe::place_variable)] = place.mark + std::string(probe::phase_digits, '0');
  if (batch.purpose == Purpose::naming) ask_for_whole_stacks(target, batch, plan.environment);
  plan.tsan_exit_code = tsan_exit_code_in(plan.environment);
  ProbeSettings settings = target.uses_probe() ? settings_for(target, batch, place) : ProbeSettings();

  plan.words = plan_arguments(target, batch, place, plan, settings);
  plan.words.insert(plan.words.begin(), target.path());
  if (target.is_plain()) prepend(plan.words, target.entry.launcher);
  if (target.uses_probe()) {
    const std::filesystem::path file = place.folder / "settings";
    plan.files[file] = settings.take();
    plan.environment[std::string(probe::settings_variable)] = file;
  }
  pin_devices(plan.environment, place.devices);
  if (!target.gpu.wrapper.empty() && batch.purpose != Purpose::list) wrap(target, place, plan);
  if (!target.is_plain() && !target.entry.launcher.empty()) {
    preload_only_into_program(value_of(plan.environment, "LD_PRELOAD").value_or(""), plan);
    prepend(plan.words, target.entry.launcher);
  }
  return plan;
}

}  // namespace sanrun
