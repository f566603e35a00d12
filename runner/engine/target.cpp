#include "engine/target.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/machine_checks.hpp"
#include "model/error.hpp"
#include "os/self.hpp"
#include "probe/protocol.hpp"

namespace sanrun {
namespace {

namespace fs = std::filesystem;

std::string last_parts(const fs::path& path, std::size_t count) {
  const std::vector<fs::path> parts(path.begin(), path.end());
  fs::path tail;
  for (std::size_t index = parts.size() - std::min(count, parts.size()); index < parts.size(); ++index) {
    tail /= parts[index];
  }
  return tail;
}

// The file's name, with as few of its folders as set it apart from the others.
std::string unique_name(const fs::path& path, const std::vector<fs::path>& all) {
  for (std::size_t count = 1;; ++count) {
    std::string name = last_parts(path, count);
    if (std::ranges::none_of(
            all, [&](const fs::path& other) { return other != path && last_parts(other, count) == name; })) {
      return name;
    }
  }
}

void require_googletest(const BinaryInfo& binary) {
  const auto has_signature = [](const fs::path& file) { return contains_text(file, gtest_signature); };
  // A library that is missing may be GoogleTest, and the loader will say so.
  if (has_signature(binary.path) || std::ranges::any_of(binary.libraries, has_signature) ||
      !binary.missing_libraries.empty()) {
    return;
  }
  throw UsageError(
      fmt::format("{} is not a GoogleTest binary; give the test executable itself", binary.path.string()));
}

std::string_view probe_name_for(const BinaryInfo& binary) {
  if (binary.gpu_vendor == GpuVendor::nvidia) return "libsanrun-probe-cuda.so";
  return binary.has_shared_gpu_runtime ? "libsanrun-probe-hip.so" : "libsanrun-probe.so";
}

void warn_of_unfollowed_device_objects(Target& target) {
  const BinaryInfo& binary = target.environment.binary;
  if (!binary.gpu_vendor || target.gpu.leaks == DeviceLeaks::off || target.device_leaks() != DeviceLeaks::off)
    return;
  std::string_view why = "its GPU runtime is not one of its shared libraries";
  if (binary.has_static_gpu_runtime) why = "its CUDA runtime is linked statically; link with -cudart shared";
  if (!target.uses_probe()) why = "that takes the probe";
  target.warnings.push_back(
      fmt::format("device leaks in {} are not found: {}", target.path().filename().string(), why));
}

void attach_probe(Target& target) {
  const fs::path probe = installation_root() / "lib/sanrun" / probe_name_for(target.environment.binary);
  if (!fs::is_regular_file(probe)) {
    target.warnings.push_back(
        fmt::format("the probe {} is missing, so sanrun splits batches, which is slower", probe.string()));
    return;
  }
  add_preload(target.probed_environment.emplace(target.environment), probe);
  for (const std::string_view function : probe::function_name::all) {
    if (const auto address = function_address(target.path(), function)) {
      target.function_addresses.push_back(fmt::format("{}={:x}", function, *address));
    }
  }
}

}  // namespace

bool Target::is_under_compute_sanitizer() const {
  return !gpu.wrapper.empty() && fs::path(gpu.wrapper.front()).filename() == "compute-sanitizer";
}

std::size_t Target::devices_needed_by(std::span<const TestIndex> batch) const {
  std::size_t most = 1;
  if (gpu.needs.empty()) return most;
  for (const TestIndex test : batch) {
    const auto need = std::find_if(gpu.needs.rbegin(), gpu.needs.rend(), [&](const DeviceNeed& one) {
      return one.tests.selects(tests[test].name);
    });
    if (need != gpu.needs.rend()) most = std::max(most, need->count);
  }
  return most;
}

std::vector<Target> prepare_targets(const TargetRequest& request, const Suppressions& suppressions) {
  std::vector<fs::path> paths;
  std::vector<Target> targets;
  for (const fs::path& given : request.binaries) {
    Target target{.arguments = request.arguments,
                  .environment = prepare_environment(given, request.environment, suppressions),
                  .gpu = request.gpu,
                  .suppressions = &suppressions.rules};
    const fs::path path = target.path().lexically_normal();
    if (std::ranges::find(paths, path) != paths.end()) continue;
    paths.push_back(path);
    require_googletest(target.environment.binary);
    remove_gtest_variables(target.environment.variables);
    target.warnings = target.environment.warnings;
    for (std::string& warning : cheap_warnings(target.environment))
      target.warnings.push_back(std::move(warning));
    if (request.wants_probe) attach_probe(target);
    warn_of_unfollowed_device_objects(target);
    targets.push_back(std::move(target));
  }
  for (std::size_t index = 0; index < targets.size(); ++index)
    targets[index].name = unique_name(paths[index], paths);
  return targets;
}

}  // namespace sanrun
