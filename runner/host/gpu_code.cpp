#include "host/gpu_code.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gpu/targets.hpp"

namespace sanrun {
namespace {

bool overrides_single_nodes(const Environment& variables) {
  return std::ranges::any_of(variables, [](const auto& variable) {
    return variable.first.starts_with(gfx_override_variable) && variable.first != gfx_override_variable;
  });
}

BinaryInfo heeding_kpack_variables(BinaryInfo binary, const Environment& variables) {
  for (const std::string_view variable : {"ROCM_KPACK_PATH", "ROCM_KPACK_PATH_PREFIX"}) {
    if (!value_of(variables, variable)) continue;
    for (GpuModule& module : binary.gpu_modules) {
      if (module.is_kpack) module.offload = {.problem = fmt::format("{} names other archives", variable)};
    }
  }
  return binary;
}

}  // namespace

GpuCode gpu_code_of(const BinaryInfo& binary) {
  GpuCode code{.name = binary.path.filename(), .has_asan = binary.sanitizers.contains(Tool::asan)};
  for (const GpuModule& module : binary.gpu_modules) {
    const auto& [targets, problem] = module.offload;
    const std::string file = module.path.filename();
    code.targets.insert(targets.begin(), targets.end());
    code.has_device_checks |= code.has_asan && module.has_checks && implies_device_checks(targets);
    if (problem.empty()) {
      code.targets_by_file[file] = targets;
    } else {
      code.unreadable.push_back(fmt::format("in {}, {}", file, problem));
    }
  }
  return code;
}

GpuCode gpu_code_of(const TestEnvironment& environment) {
  return gpu_code_of(heeding_kpack_variables(environment.binary, environment.variables));
}

std::optional<bool> xnack_of(const TestEnvironment& environment) {
  const auto value = value_of(environment.variables, "HSA_XNACK");
  if (value != "0" && value != "1") return std::nullopt;
  return value == "1";
}

std::vector<GpuAdvice> check_gpu_code(const TestEnvironment& environment, std::string_view device_arch) {
  const std::string arch =
      arch_of_override(value_of(environment.variables, gfx_override_variable).value_or(""))
          .value_or(std::string(device_arch));
  std::vector<GpuAdvice> all = check_gpu_code(gpu_code_of(environment), arch, xnack_of(environment));
  for (GpuAdvice& advice : all) advice.is_fatal &= !overrides_single_nodes(environment.variables);
  return all;
}

}  // namespace sanrun
