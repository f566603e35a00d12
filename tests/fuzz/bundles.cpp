// The input is a .hip_fatbin section, a kpack archive, and a .rocm_kpack_ref section.
#include <algorithm>
#include <string>

#include "binary/offload.hpp"
#include "gpu/code_fit.hpp"
#include "os/files.hpp"
#include "targets.hpp"

namespace sanrun::fuzz {
namespace {

void use_targets(const OffloadTargets& found) {
  const GpuCode code{.name = "gemm-test",
                     .targets = found.targets,
                     .targets_by_file = {{"gemm-test", found.targets}},
                     .has_asan = true,
                     .has_device_checks = implies_device_checks(found.targets)};
  check_gpu_code(code, "gfx942", preferred_xnack(code));
}

void check_section(std::string_view section) {
  const OffloadTargets whole = targets_in_bundles(section);
  use_targets(whole);
  if (!whole.problem.empty()) return;
  const OffloadTargets twice = targets_in_bundles(std::string(section).append(8, '\0').append(section));
  require(std::ranges::includes(twice.targets, whole.targets), "a further bundle takes no target away");
}

void check_kpacks(std::string_view reference, std::string_view archive) {
  const std::filesystem::path folder = empty_folder();
  write_file(folder / "a.kpack", archive);
  const OffloadTargets found = targets_in_kpacks(reference, folder / "libblas.so");
  require(!found.targets.empty() || !found.problem.empty(), "a kpack has targets or a problem");
  use_targets(found);
}

}  // namespace

void bundles(std::string_view input) {
  check_section(input);
  if (input.starts_with("KPAK"))
    check_kpacks(
        "\x81\xB2kpack_search_paths\x91\xA7"
        "a.kpack",
        input);
  if (input.starts_with("CCOB") || input.starts_with("__CLANG")) return;
  std::string reference(input);
  std::ranges::replace(reference, '/', '_');  // the search stays in the folder
  check_kpacks(reference, "");
}

}  // namespace sanrun::fuzz
