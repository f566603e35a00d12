#include "gpu/targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "text/strings.hpp"

namespace sanrun {
namespace {

struct GpuTarget {
  std::string_view name;
  std::string_view generic;
  std::string_view family;  // with its kind; TheRock's wider families follow from it
  XnackSupport xnack = XnackSupport::never;
};

// From LLVM's AMDGPUUsage and GCNProcessors.td, TheRock's therock_amdgpu_targets.cmake and Linux's amdkfd.
constexpr auto gpu_target_table = std::to_array<GpuTarget>({
    {"gfx900", "gfx9-generic", "gfx900-dgpu", XnackSupport::with_option},
    {"gfx902", "gfx9-generic", "", XnackSupport::with_option},
    {"gfx904", "gfx9-generic", "", XnackSupport::with_option},
    {"gfx906", "gfx9-generic", "gfx906-dgpu", XnackSupport::with_option},
    {"gfx908", "", "gfx908-dcgpu", XnackSupport::with_option},
    {"gfx909", "gfx9-generic", "", XnackSupport::with_option},
    {"gfx90a", "", "gfx90a-dcgpu", XnackSupport::per_process},
    {"gfx90c", "gfx9-generic", "gfx90c-igpu", XnackSupport::with_option},
    {"gfx942", "gfx9-4-generic", "gfx94X-dcgpu", XnackSupport::per_process},
    {"gfx950", "gfx9-4-generic", "gfx950-dcgpu", XnackSupport::per_process},
    {"gfx1010", "gfx10-1-generic", "gfx101X-dgpu"},
    {"gfx1011", "gfx10-1-generic", "gfx101X-dgpu"},
    {"gfx1012", "gfx10-1-generic", "gfx101X-dgpu"},
    {"gfx1013", "gfx10-1-generic", ""},
    {"gfx1030", "gfx10-3-generic", "gfx103X-dgpu"},
    {"gfx1031", "gfx10-3-generic", "gfx103X-dgpu"},
    {"gfx1032", "gfx10-3-generic", "gfx103X-dgpu"},
    {"gfx1033", "gfx10-3-generic", "gfx103X-igpu"},
    {"gfx1034", "gfx10-3-generic", "gfx103X-dgpu"},
    {"gfx1035", "gfx10-3-generic", "gfx103X-igpu"},
    {"gfx1036", "gfx10-3-generic", "gfx103X-igpu"},
    {"gfx1100", "gfx11-generic", "gfx110X-dgpu"},
    {"gfx1101", "gfx11-generic", "gfx110X-dgpu"},
    {"gfx1102", "gfx11-generic", "gfx110X-dgpu"},
    {"gfx1103", "gfx11-generic", "gfx110X-igpu"},
    {"gfx1150", "gfx11-generic", "gfx115X-igpu"},
    {"gfx1151", "gfx11-generic", "gfx115X-igpu"},
    {"gfx1152", "gfx11-generic", "gfx115X-igpu"},
    {"gfx1153", "gfx11-generic", "gfx115X-igpu"},
    {"gfx1154", "gfx11-generic", ""},
    {"gfx1170", "gfx11-7-generic", ""},
    {"gfx1171", "gfx11-7-generic", ""},
    {"gfx1172", "gfx11-7-generic", ""},
    {"gfx1200", "gfx12-generic", "gfx120X-dgpu"},
    {"gfx1201", "gfx12-generic", "gfx120X-dgpu"},
    {"gfx1250", "gfx12-5-generic", "gfx125X-dcgpu", XnackSupport::unknown},
    {"gfx1251", "gfx12-5-generic", "", XnackSupport::unknown},
    {"gfx1310", "gfx13-generic", "", XnackSupport::unknown},
});

const GpuTarget* find_gpu_target(std::string_view arch) {
  const std::string name = processor_of(arch);
  for (const GpuTarget& target : gpu_target_table) {
    if (target.name == name) return &target;
  }
  return nullptr;
}

// "gfx110X-igpu" also lies in "gfx110X-all" and "igpu-all".
std::vector<std::string> groups_of(const GpuTarget& target) {
  std::vector<std::string> groups;
  if (!target.generic.empty()) groups.emplace_back(target.generic);
  if (target.family.empty()) return groups;
  std::string_view kind = target.family;
  const std::string_view stem = take_until(kind, '-');
  groups.insert(groups.end(),
                {std::string(target.family), fmt::format("{}-all", stem), fmt::format("{}-all", kind)});
  return groups;
}

}  // namespace

std::string arch_of_kfd_version(unsigned version) {
  if (version == 0) return {};
  return fmt::format("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100);
}

std::optional<std::string> arch_of_override(std::string_view text) {
  const auto major = parse_integer<std::uint8_t>(trim(take_until(text, '.')));
  const auto minor = parse_integer<std::uint8_t>(take_until(text, '.'));
  const auto step = parse_integer<std::uint8_t>(trim(text));
  if (!major || !minor || !step) return std::nullopt;
  return arch_of_kfd_version(*major * 10000U + *minor * 100U + *step);
}

std::string processor_of(std::string_view target) { return lower_case(trim(take_until(target, ':'))); }

bool is_known_target(std::string_view arch) { return find_gpu_target(arch) != nullptr; }

bool arch_matches(std::string_view pattern, std::string_view arch) {
  const std::string wanted = processor_of(pattern);
  const std::string processor = processor_of(arch);
  if (wanted == processor) return !processor.empty();
  if (wanted.size() > 4 && wanted.ends_with('x')) {
    return processor.starts_with(wanted.substr(0, wanted.size() - 1));
  }
  const GpuTarget* const target = find_gpu_target(processor);
  return target != nullptr && std::ranges::any_of(groups_of(*target), [&](const std::string& group) {
           return lower_case(group) == wanted;
         });
}

std::vector<std::string> known_arch_names() {
  std::set<std::string> names;
  for (const GpuTarget& target : gpu_target_table) {
    names.emplace(target.name);
    for (const std::string& group : groups_of(target)) names.insert(group);
    for (const std::size_t digits : {1U, 2U}) {
      names.insert(fmt::format("{}X", target.name.substr(0, target.name.size() - digits)));
    }
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> targets_of_family(std::string_view family) {
  std::vector<std::string> targets;
  for (const GpuTarget& target : gpu_target_table) {
    if (arch_matches(family, target.name)) targets.emplace_back(target.name);
  }
  return targets;
}

XnackSupport xnack_support(std::string_view arch) {
  const GpuTarget* const target = find_gpu_target(arch);
  return target == nullptr ? XnackSupport::unknown : target->xnack;
}

bool supports_xnack(std::string_view arch) {
  const XnackSupport support = xnack_support(arch);
  return support == XnackSupport::per_process || support == XnackSupport::with_option;
}

}  // namespace sanrun
