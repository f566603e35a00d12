#include "suite/arch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "gpu/targets.hpp"
#include "model/error.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"
#include "text/suggestion.hpp"

namespace sanrun {
namespace {

bool is_valid_arch(std::string_view pattern) {
  static const Regex nvidia(R"(\Asm_\d+\z)");
  return !targets_of_family(pattern).empty() || nvidia.found_in(processor_of(pattern));
}

std::string usual_spelling(std::string_view pattern) {
  const std::vector<std::string> targets = targets_of_family(pattern);
  if (targets.size() == 1) return targets.front();
  for (const std::string& name : known_arch_names()) {
    if (lower_case(name) == processor_of(pattern)) return name;
  }
  return processor_of(pattern);
}

const Device* device_matching(std::string_view pattern, const std::vector<Device>& devices) {
  const auto found =
      std::ranges::find_if(devices, [&](const Device& device) { return arch_matches(pattern, device.arch); });
  return found == devices.end() ? nullptr : &*found;
}

ChosenArch detected_arch(const std::vector<Device>& devices, const std::string& family, bool matters) {
  if (const Device* named = device_matching(family, devices)) return {named->arch, "detected", named->name};
  std::set<std::string> kinds;
  for (const Device& device : devices) kinds.insert(device.arch);
  if (matters && kinds.size() > 1) {
    throw UsageError(
        fmt::format("the tests depend on the GPU, and there are several kinds: {}; choose with --gpus",
                    join({kinds.begin(), kinds.end()}, ", ")));
  }
  ChosenArch chosen{devices.front().arch, "detected", devices.front().name};
  if (!family.empty()) {
    chosen.warnings.push_back(
        fmt::format("AMDGPU_FAMILIES is {}, but the GPU is {}, which counts", family, chosen.name));
  }
  return chosen;
}

}  // namespace

bool ChosenArch::matches_any(const std::vector<std::string>& patterns) const {
  std::vector<std::string> targets = targets_of_family(name);
  if (targets.empty()) targets.push_back(name);
  return std::ranges::all_of(targets, [&](const std::string& target) {
    return std::ranges::any_of(patterns, [&](const auto& pattern) { return arch_matches(pattern, target); });
  });
}

void require_known_arch(std::string_view pattern, std::string_view origin) {
  if (!is_valid_arch(pattern))
    throw UsageError(fmt::format("{}: {}", origin, unknown_name("GPU", pattern, known_arch_names())));
}

ChosenArch choose_arch(const Settings& settings, const std::vector<Device>& devices, bool matters) {
  if (const auto flag = settings.given(setting::arch, SettingSource::flag)) {
    // A GPU that is newer than the table can still be named where it is.
    if (const Device* device = device_matching(*flag, devices))
      return {device->arch, "from --arch", device->name};
    require_known_arch(*flag, "--arch");
    return {usual_spelling(*flag), "from --arch"};
  }
  const std::string families = settings.text(setting::arch);
  const std::string family(trim(std::string_view(families).substr(0, families.find_first_of(",;"))));
  if (!devices.empty() && !devices.front().arch.empty()) return detected_arch(devices, family, matters);
  if (family.empty()) return {};
  if (!matters && !is_valid_arch(family))
    return {.warnings = {"AMDGPU_FAMILIES is ignored: " + unknown_name("GPU", family, known_arch_names())}};
  require_known_arch(family, "AMDGPU_FAMILIES");
  return {usual_spelling(family), "from AMDGPU_FAMILIES"};
}

}  // namespace sanrun
