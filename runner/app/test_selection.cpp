#include "app/test_selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "config/text_file.hpp"
#include "config/timings_reader.hpp"
#include "ctest/folding.hpp"
#include "frameworks/gtest.hpp"
#include "journal/result_folder.hpp"
#include "launch/system_launcher.hpp"
#include "launch/target_devices.hpp"
#include "model/error.hpp"
#include "os/commands.hpp"
#include "os/kernel.hpp"
#include "os/paths.hpp"
#include "os/usage.hpp"
#include "plan/fixtures.hpp"
#include "plan/named_tests.hpp"
#include "report/finding_text.hpp"
#include "text/printable.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"
#include "text/suggestion.hpp"

namespace sanrun {
namespace {

constexpr std::size_t largest_replay_file_mib = 256;

DeviceNeed need_in(std::string_view text) {
  const std::size_t sign = text.rfind('=');
  return {NameFilter(sign == std::string_view::npos ? "" : text.substr(0, sign)),
          parse_gpu_count(text, "--gpus-per-test").value_or(DeviceNeed::all)};
}

std::vector<std::string> wrapper_in(const std::string& command, const Environment& variables) {
  std::vector<std::string> words = split_shell_words(command);
  const auto program = words.empty() ? std::nullopt : find_program(words.front(), variables);
  if (!program)
    throw UsageError(fmt::format("--wrap '{}': no such program; give its path, or put it on PATH", command));
  words.front() = *program;
  return words;
}

GpuSettings gpu_settings(const Settings& settings, const Environment& variables) {
  GpuSettings gpu{.waits = !settings.is_on(setting::no_device_wait),
                  .checks_health = settings.choice(setting::health_check) == "on"};
  const std::string_view leaks = settings.choice(setting::device_leaks);
  if (leaks != "warn") gpu.leaks = leaks == "off" ? DeviceLeaks::off : DeviceLeaks::fail;
  for (const std::string& need : settings.list(setting::gpus_per_test)) gpu.needs.push_back(need_in(need));
  if (const auto wrapper = settings.given(setting::wrap)) gpu.wrapper = wrapper_in(*wrapper, variables);
  return gpu;
}

std::vector<std::string> names_of_targets(const std::vector<Target>& targets) {
  std::vector<std::string> names;
  names.reserve(targets.size());
  for (const Target& target : targets) names.push_back(target.name);
  return names;
}

void keep_named_entries(std::vector<Target>& targets, const std::vector<std::string>& entries) {
  if (entries.empty()) return;
  std::vector<std::string> names = names_of_targets(targets);
  for (const Target& target : targets) {
    for (const FoldedTest& folded : target.entry.folded_tests) names.push_back(folded.ctest_name);
  }
  for (const std::string& name : entries) {
    if (std::ranges::count(names, name) == 0)
      throw UsageError("--entry: " + unknown_name("entry", name, names));
  }
  EntryList list;
  std::vector<bool> is_needed;
  for (Target& target : targets) {
    list.push_back(&target.entry);
    is_needed.push_back(std::ranges::count(entries, target.name) > 0 ||
                        narrow_to_ctest_names(target.entry, entries));
  }
  select_fixtures(list, is_needed);
  std::vector<Target> needed;
  for (std::size_t index = 0; index < targets.size(); ++index) {
    if (is_needed[index]) needed.push_back(std::move(targets[index]));
  }
  targets = std::move(needed);
}

bool is_filtered_by_ctest(const Target& target) {
  return !target.entry.folded_tests.empty() || (target.entry.is_one_ctest_test && target.has_own_filter);
}

}  // namespace

WithOrigin<std::string> choose_filter(const Settings& settings, const std::optional<std::string>& argument) {
  if (settings.list(setting::filter).size() > 1)
    throw UsageError("--filter is given twice; join the patterns with ':', as in 'A.*:B.*'");
  const bool is_flag = settings.source(setting::filter) > SettingSource::variable;
  if (is_flag && argument && settings.text(setting::filter) != *argument)
    throw UsageError("both --filter and --gtest_filter are given, and they differ; keep one");
  if (!is_flag && argument) return {*argument, "--gtest_filter"};
  if (!is_flag && (settings.has(setting::replay) || settings.has(setting::named_tests))) return {};
  return {settings.text(setting::filter), settings.origin(setting::filter)};
}

TestSelection::TestSelection(const Settings& settings, const LoadedSuite& suite, bool requires_gpu,
                             const std::optional<std::filesystem::path>& lasting_folder)
    : warnings(suite.warnings),
      category_(suite.category.value),
      replay_file_(settings.given(setting::replay)) {
  TargetRequest request{.entries = suite.entries,
                        .folder_for_suppressions = lasting_folder.value_or(scratch.path() / "suppressions"),
                        .environment = settings.environment(),
                        .wants_probe = !settings.is_on(setting::no_probe),
                        .wants_private_tmpdirs = settings.choice(setting::tmpdir) == "private"};
  const Environment variables = user_variables(request.environment);
  request.gpu = gpu_settings(settings, variables);
  request.gpu.is_for_every_binary = requires_gpu || settings.has(setting::gpu_list) ||
                                    settings.has(setting::jobs_per_gpu) ||
                                    settings.has(setting::gpus_per_test);

  // A replay names its tests, and a shell that still has a job's variables must not thin them out.
  shard = choose_shard(settings.given(setting::shard), replay_file_ ? Environment() : variables);
  // A plain program's arguments are its own.
  const bool are_all_plain = std::ranges::all_of(
      suite.entries, [](const Entry& entry) { return entry.framework == Framework::plain; });
  filter_ = choose_filter(
      settings, are_all_plain ? std::nullopt : sort_gtest_arguments(settings.arguments, variables).filter);
  request.filter = filter_.value.empty() ? std::nullopt : std::optional(filter_.value);
  selection_ = {
      .filter = NameFilter(filter_.value), .shard = shard.value.index, .shard_count = shard.value.count};
  if (settings.has(setting::timings)) selection_.timings.emplace();
  for (const std::filesystem::path path : settings.list(setting::timings))
    read_timings(is_folder(path) ? path / result_file::timings : path, *selection_.timings);
  if (replay_file_) {
    selection_.names = parse_test_names(read_text_file(*replay_file_, "--replay", largest_replay_file_mib));
  }
  selection_.patterns = settings.list(setting::named_tests);
  // Some binaries leave tests out unless they are given a filter.
  if (replay_file_ || !selection_.patterns.empty()) request.filter = request.filter.value_or("*");
  listing_filter = request.filter;
  jobs = settings.has(setting::jobs) ? settings.count(setting::jobs) : usable_cpus();
  limits.startup_seconds = settings.seconds(setting::startup_timeout);

  suppressions = prepare_suppressions(request.environment, request.folder_for_suppressions);
  warnings.insert(warnings.end(), suppressions.warnings.begin(), suppressions.warnings.end());
  targets = name_targets(request);
  keep_named_entries(targets, settings.list(setting::entry));
  if (const auto named = binaries_named_by(selection_.patterns, names_of_targets(targets)))
    keep_named_entries(targets, *named);
  prepare_targets(targets, request, suppressions);
  order = choose_repeat_and_shuffle(settings, variables, targets);
  if (!filter_.value.empty() && settings.source(setting::filter) == SettingSource::variable &&
      std::ranges::any_of(targets, is_filtered_by_ctest)) {
    warnings.push_back(
        fmt::format("{} '{}' also leaves out tests that CTest's entries name, which ctest would run; unset "
                    "it to run them",
                    filter_.origin, filter_.value));
  }
  give_devices(targets, {settings.given(setting::gpu_list), requires_gpu});
  devices = devices_of(targets);
  share_devices(settings, variables);
}

void TestSelection::share_devices(const Settings& settings, const Environment& variables) {
  const auto jobs_per_device =
      parse_jobs_per_gpu(settings.text(setting::jobs_per_gpu), settings.origin(setting::jobs_per_gpu));
  if (!jobs_per_device) {
    if (!settings.has(setting::jobs)) jobs = std::max(jobs, devices.size());
    gpu_sharing = {devices.size(), jobs, room_on_host(variables)};
    return;
  }
  gpu_sharing = {devices.size(), *jobs_per_device};
  const std::size_t slots = devices.size() * *jobs_per_device;
  const bool all_use_devices =
      std::ranges::none_of(targets, [](const Target& target) { return target.devices.empty(); });
  if (!settings.has(setting::jobs) && slots > 0) jobs = slots;
  if (all_use_devices && jobs > slots) {
    warnings.push_back(fmt::format("-j{} is cut to {}, for {}; --jobs-per-gpu lets processes share one", jobs,
                                   slots, count_of(devices.size(), "GPU")));
    jobs = slots;
  }
}

std::string TestSelection::why_nothing_is_selected() const {
  const std::string where = targets.size() == 1 ? targets.front().path().string() : "any of the binaries";
  if (replay_file_) return fmt::format("--replay {} names no test of {}", *replay_file_, where);
  if (!category_.empty()) {
    return fmt::format(
        "the category '{}' selects no test in {}{}", category_, where,
        filter_.value.empty() ? "" : fmt::format(" with {} '{}'", filter_.origin, filter_.value));
  }
  const auto has_filters = [](const Target& target) { return !target.entry.filters.empty(); };
  if (filter_.value.empty() && std::ranges::any_of(targets, has_filters))
    return fmt::format("the filters and exclusions leave no test in {}", where);
  if (filter_.value.empty()) return fmt::format("there are no tests in {}", where);
  return fmt::format(
      "{} '{}' matches no test in {}; {}", filter_.origin, filter_.value, where,
      likely_slip_in_filter(filter_.value).value_or("'sanrun list BINARY' prints their names"));
}

void TestSelection::require_replayed_tests(const Listings& listings) const {
  if (!selection_.names || !filter_.value.empty()) return;
  auto unknown = *selection_.names;
  for (std::size_t index = 0; index < targets.size(); ++index) {
    for (const TestCase& test : listings.by_target[index].tests) {
      unknown.erase(test.name);
      unknown.erase(test_id(targets[index].name, test.name));
    }
  }
  if (unknown.empty()) return;
  throw UsageError(
      fmt::format("--replay {} names '{}', which is no test here; 'sanrun list BINARY' prints their names",
                  replay_file_.value_or(""), printable(*unknown.begin())));
}

Listings TestSelection::list(Workers& workers, const std::function<void(const Progress&)>& tick) {
  Listings listings = list_tests(targets, workers, tick);
  const bool is_whole =
      !workers.launcher().is_stopping() &&
      std::ranges::none_of(listings.by_target, [](const Listing& one) { return one.problem.has_value(); });
  if (is_whole) require_replayed_tests(listings);

  std::vector<ListedEntry> listed;
  for (std::size_t index = 0; index < targets.size(); ++index) {
    Target& target = targets[index];
    Listing& listing = listings.by_target[index];
    if (listing.tests.empty() && !listing.problem && filter_.value.empty() && target.entry.filters.empty() &&
        !target.own_shard && !workers.launcher().is_stopping()) {
      target.warnings.push_back({target.name + " has no tests"});
    }
    listed.push_back(
        {&target.entry, target.name, &listing.tests, stays_whole(target.entry, target.runnable_in_listing)});
  }
  selection_.has_every_listing = is_whole;
  if (selection_.timings) add_former_timings(listed, *selection_.timings);
  split = select_tests(listed, selection_);
  TestIndex first = 0;
  for (std::size_t index = 0; index < targets.size(); ++index) {
    targets[index].tests = TestList(std::move(listings.by_target[index].tests), first);
    first = targets[index].tests.end();
  }
  if (is_whole && split.tests == 0) throw UsageError(why_nothing_is_selected());
  return listings;
}

void TestSelection::list_only() {
  SystemLauncher launcher(limits, scratch.path());
  Workers workers(launcher, jobs, gpu_sharing);
  const Listings listings = list(workers, [](const Progress&) {});
  if (launcher.stop_signal() != 0) throw StoppedBySignal(launcher.stop_signal());
  for (const Listing& listing : listings.by_target) {
    if (listing.problem) throw MachineError(message_for(*listing.problem, listing.findings));
  }
}

ShardPlan TestSelection::split_into(std::uint32_t shard_count) const {
  std::deque<std::vector<TestCase>> tests;
  std::vector<ListedEntry> listed;
  listed.reserve(targets.size());
  for (const Target& target : targets) {
    listed.push_back({&target.entry, target.name, &tests.emplace_back(target.tests.all()),
                      stays_whole(target.entry, target.runnable_in_listing)});
  }
  return plan_shards(listed, shard_count, selection_.timings ? &*selection_.timings : nullptr);
}

std::string message_for(const ProblemSeen& problem, const std::vector<Finding>& findings) {
  constexpr std::size_t most_lines = 12;
  std::vector<std::string> lines{problem.title};
  for (const Finding& finding : findings) lines.push_back("  " + describe(finding));
  const std::vector<std::string_view> detail = split(problem.detail, '\n');
  for (std::size_t line = detail.size() - std::min(detail.size(), most_lines); line < detail.size(); ++line) {
    lines.push_back(fmt::format("  | {}", detail[line]));
  }
  if (!problem.remedy.empty()) lines.push_back(problem.remedy);
  return printable(join(lines, "\n"));
}

}  // namespace sanrun
