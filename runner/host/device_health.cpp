#include "host/device_health.hpp"

#include <algorithm>

#include "gpu/devices.hpp"
#include "host/loader_variables.hpp"
#include "os/self.hpp"
#include "text/strings.hpp"

namespace sanrun {

std::vector<std::string> health_command(GpuVendor vendor) {
  return {installation_root() / "lib/sanrun/sanrun-gpu-check", lower_case(traits_of(vendor).api)};
}

ExternalCommand health_check(const TestEnvironment& environment, const Device& device) {
  ExternalCommand check{.words = health_command(device.vendor), .variables = environment.variables};
  pin_devices(check.variables, {device});

  // The binary may find its runtime through a RUNPATH that the check does not have.
  const BinaryInfo& binary = environment.binary;
  const VendorTraits& vendor = traits_of(device.vendor);
  const auto library = std::ranges::find_if(binary.libraries, [&](const auto& path) {
    return path.filename().native().starts_with(vendor.health_library);
  });
  if (library != binary.libraries.end()) check.words.push_back(*library);

  // Instrumented ROCm libraries stop a process in which the sanitizer's runtime does not come first.
  if (vendor.may_be_instrumented && !binary.shared_runtime.empty()) {
    LoaderVariables loader(check.variables);
    std::vector<std::string> preloads = {loader.preload_entry(binary.shared_runtime),
                                         environment.user_preload};
    std::erase(preloads, "");
    check.variables["LD_PRELOAD"] = join(preloads, ":");
    if (!loader.folders().empty()) check.variables["LD_LIBRARY_PATH"] = loader.library_path();
  }
  return check;
}

}  // namespace sanrun
