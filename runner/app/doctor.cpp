// sanrun doctor: says whether this machine can run the binaries, and what to mend.
#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/test_selection.hpp"
#include "frameworks/gtest.hpp"
#include "os/kernel.hpp"

namespace sanrun {
namespace {

// What a run from this shell would take, unless its flags say otherwise.
std::vector<ShownSetting> selection_settings(const Settings& settings, const TargetRequest& request) {
  const WithOrigin<Shard> shard = choose_shard({}, user_variables(request.environment));
  const WithOrigin<std::string> filter = choose_filter(settings, request.filter);
  return {{"shard", fmt::format("{}/{}", shard.value.index, shard.value.count),
           shard.origin.empty() ? "default" : shard.origin},
          {"filter", filter.value.empty() ? "none" : filter.value, filter.origin},
          {"CPUs", std::to_string(usable_cpus()), "affinity and cgroup"},
          {"GPUs", settings.given(setting::gpu_list).value_or("all"), settings.origin(setting::gpu_list)}};
}

}  // namespace

CheckupResult run_doctor(Settings settings, const TellCheck& tell) {
  CheckupRequest request{.gpus = settings.given(setting::gpu_list)};
  std::vector<Entry>& entries = request.targets.entries;
  if (settings.has(setting::binaries) || settings.has(setting::suite)) {
    entries = load_suite(settings).entries;
  } else if (!settings.arguments.empty()) {
    throw UsageError("the words after -- are for a binary; name one before it");
  }
  // CTest may name a program many times, or one that is missing.
  std::set<std::filesystem::path> seen{std::filesystem::path()};
  std::erase_if(entries, [&](const Entry& entry) { return !seen.insert(entry.program).second; });

  request.targets.environment = settings.environment();
  request.targets.filter =
      sort_gtest_arguments(settings.arguments, user_variables(request.targets.environment)).filter;
  const Requirements required = parse_requirements(settings.list(setting::require), "--require");
  request.requires_gpu = required.gpu;
  request.requires_asan = required.asan;
  if (required.asan && entries.empty()) throw UsageError("--require asan is about binaries; name one");
  request.health_seconds = settings.seconds(setting::health_timeout);
  request.limits.startup_seconds = settings.seconds(setting::startup_timeout);

  const std::vector<ShownSetting> selection = selection_settings(settings, request.targets);
  CheckupResult result = run_checkup(std::move(request), tell);
  result.settings.insert(result.settings.begin(), selection.begin(), selection.end());
  return result;
}

}  // namespace sanrun
