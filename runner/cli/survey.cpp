#include "cli/survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "config/text_file.hpp"
#include "config/timings_reader.hpp"
#include "engine/system_launcher.hpp"
#include "frameworks/gtest.hpp"
#include "journal/result_folder.hpp"
#include "model/error.hpp"
#include "os/commands.hpp"
#include "os/kernel.hpp"
#include "os/paths.hpp"
#include "report/finding_text.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t most_jobs = 4096;
constexpr std::size_t largest_replay_file_mib = 256;

}  // namespace

void SurveyFlags::declare(Flags& flags) {
  sources.declare(flags);
  flags.repeated("--filter", "FILTER", filters,
                 "Select tests as --gtest_filter does (default: GTEST_FILTER)");
  flags.value("--shard", "I/N|auto", shard,
              "Take shard I of N, from 1, or the one of this GitLab, Slurm or Kubernetes job (default: "
              "SHARD_INDEX and TOTAL_SHARDS)");
  flags.repeated("--timings", "FILE", timings, "Balance the shards by an earlier run's timings.json");
  flags.value("--replay", "FILE", replay, "Take the tests named in FILE, one a line, as one batch");
  flags.value("-j,--jobs", "N", jobs, "Processes at once (default: one for each GPU, or else for each CPU)");
  flags.value("--startup-timeout", "TIME", startup_timeout,
              "Limit for listing, start-up, set-up and exit (default: 15m)");
  flags.toggle("--no-probe", no_probe,
               "Preload nothing, and find culprits by splitting batches, which is slower");
  environment.declare(flags);
  gpu.declare_for_selecting(flags);
}

Plan SurveyFlags::plan(const std::vector<std::string>& binary_arguments) const {
  return sources.plan(binary_arguments, user_variables(environment.request()), gpu.gpus);
}

void SurveyFlags::adopt(const Plan& plan) {
  plan.give("startup_timeout", startup_timeout);
  plan.give("jobs_per_gpu", gpu.jobs_per_gpu);
  plan.give("gpus_per_test", gpu.gpus_per_test);
  plan.give("health_check", gpu.health_check);
  plan.give("device_leaks", gpu.device_leaks);
  environment.adopt(plan);
}

Survey::Survey(const SurveyFlags& flags, const Plan& plan, const std::vector<std::string>& binary_arguments,
               bool requires_gpu)
    : warnings(plan.warnings), category_(plan.category.value), replay_file_(flags.replay) {
  TargetRequest request{
      .entries = plan.entries,
      .folder_for_suppressions = flags.folder_for_suppressions.value_or(scratch.path() / "suppressions"),
      .environment = flags.environment.request(),
      .wants_probe = !flags.no_probe};
  const Environment variables = user_variables(request.environment);
  request.gpu = flags.gpu.settings(variables);
  jobs_per_device = flags.gpu.jobs_per_device();

  // A replay names its tests, and a shell that still has a job's variables must not thin them out.
  const Environment selecting_variables = flags.replay ? Environment() : variables;
  shard = choose_shard(flags.shard, selecting_variables);
  if (flags.filters.size() > 1)
    throw UsageError("--filter is given twice; join the patterns with ':', as in 'A.*:B.*'");
  const auto filter = flags.filters.empty() ? std::nullopt : std::optional(flags.filters.front());
  // A plain program's arguments are its own.
  const bool are_all_plain = std::ranges::all_of(
      plan.entries, [](const Entry& entry) { return entry.framework == Framework::plain; });
  filter_ = choose_filter(
      filter, are_all_plain ? std::nullopt : sort_gtest_arguments(binary_arguments, variables).filter,
      selecting_variables);
  request.filter = filter_.value.empty() ? std::nullopt : std::optional(filter_.value);
  selection_ = {
      .filter = NameFilter(filter_.value), .shard = shard.value.index, .shard_count = shard.value.count};
  if (!flags.timings.empty()) selection_.timings.emplace();
  for (const std::filesystem::path path : flags.timings)
    read_timings(is_folder(path) ? path / result_file::timings : path, *selection_.timings);
  if (flags.replay) {
    selection_.names = parse_test_names(read_text_file(*flags.replay, "--replay", largest_replay_file_mib));
    // Some binaries leave tests out unless they are given a filter.
    request.filter = request.filter.value_or("*");
  }
  listing_filter = request.filter;
  jobs = flags.jobs ? parse_count(*flags.jobs, "-j", 1, most_jobs) : usable_cpus();
  if (flags.startup_timeout)
    limits.startup_seconds = parse_seconds(*flags.startup_timeout, "--startup-timeout");

  suppressions = prepare_suppressions(request.environment, request.folder_for_suppressions);
  warnings.insert(warnings.end(), suppressions.warnings.begin(), suppressions.warnings.end());
  targets = prepare_targets(request, suppressions);
  flags.sources.keep_named_entries(targets);
  give_devices(targets, flags.gpu.device_request(requires_gpu));
  devices = devices_of(targets);
  const std::size_t slots = devices.size() * jobs_per_device;
  const bool all_use_devices =
      std::ranges::none_of(targets, [](const Target& target) { return target.devices.empty(); });
  if (!flags.jobs && slots > 0) jobs = slots;
  if (all_use_devices && jobs > slots) {
    warnings.push_back(fmt::format("-j{} is cut to {}, for {}; --jobs-per-gpu lets processes share one", jobs,
                                   slots, count_of(devices.size(), "GPU")));
    jobs = slots;
  }
}

std::string Survey::why_nothing_is_selected() const {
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
  return fmt::format("{} '{}' matches no test in {}; 'sanrun list BINARY' prints their names", filter_.origin,
                     filter_.value, where);
}

void Survey::require_replayed_tests(const Listings& listings) const {
  if (!selection_.names || !filter_.value.empty()) return;
  auto unknown = *selection_.names;
  for (const Listing& listing : listings.by_target) {
    for (const TestCase& test : listing.tests) unknown.erase(test.name);
  }
  if (unknown.empty()) return;
  throw UsageError(
      fmt::format("--replay {} names '{}', which is no test here; 'sanrun list BINARY' prints their names",
                  replay_file_.value_or(""), printable(*unknown.begin())));
}

Listings Survey::list(Workers& workers, const std::function<void(const Progress&)>& tick) {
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
        !workers.launcher().is_stopping()) {
      target.warnings.push_back({target.name + " has no tests"});
    }
    listed.push_back(
        {&target.entry, target.name, &listing.tests, stays_whole(target.entry, target.runnable_in_listing)});
  }
  split = select_tests(listed, selection_);
  TestIndex first = 0;
  for (std::size_t index = 0; index < targets.size(); ++index) {
    targets[index].tests = TestList(std::move(listings.by_target[index].tests), first);
    first = targets[index].tests.end();
  }
  if (is_whole && split.tests == 0) throw UsageError(why_nothing_is_selected());
  return listings;
}

void Survey::list_only() {
  SystemLauncher launcher(limits, scratch.path());
  Workers workers(launcher, jobs, jobs_per_device);
  const Listings listings = list(workers, [](const Progress&) {});
  if (launcher.stop_signal() != 0) throw StoppedBySignal(launcher.stop_signal());
  for (const Listing& listing : listings.by_target) {
    if (listing.problem) throw MachineError(message_for(*listing.problem, listing.findings));
  }
}

ShardPlan Survey::split_into(std::uint32_t shard_count) const {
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
