#include "doctor/checkup.hpp"

#include "doctor/checks.hpp"
#include "doctor/shown_settings.hpp"
#include "host/entry_environment.hpp"
#include "host/machine_checks.hpp"
#include "host/rocm_tree.hpp"
#include "model/advice.hpp"
#include "os/files.hpp"

namespace sanrun {
namespace {

// A binary that cannot start here leaves the others to be checked.
std::vector<Target> usable_targets(const TargetRequest& request, const Suppressions& suppressions,
                                   std::vector<Check>& refusals) {
  TargetRequest usable = request;
  EntryEnvironments environments(request.environment, suppressions, request.folder_for_suppressions);
  std::erase_if(usable.entries, [&](const Entry& entry) {
    try {
      environments.of(entry);
      return false;
    } catch (const CannotStart& error) {
      refusals.push_back(check_of(CheckLevel::error, "runtime", error.advice));
      return true;
    }
  });
  std::vector<Target> targets = name_targets(usable);
  prepare_targets(targets, usable, suppressions);
  return targets;
}

}  // namespace

CheckupResult run_checkup(CheckupRequest request, const TellCheck& tell) {
  const ScratchFolder scratch;
  const EnvironmentRequest& asked = request.targets.environment;
  request.targets.folder_for_suppressions = scratch.path() / "suppressions";
  const Suppressions suppressions = prepare_suppressions(asked, request.targets.folder_for_suppressions);
  std::vector<Check> refusals;
  std::vector<Target> targets = usable_targets(request.targets, suppressions, refusals);
  const std::vector<GpuVendorState> vendors = find_gpus(request, targets);
  CheckupResult result{.settings = settings_of(asked, targets)};
  if (request.targets.entries.empty()) {
    if (const auto tree = find_rocm_tree(asked)) request.targets.environment.rocm = tree->path;
  }

  std::vector<const TestEnvironment*> environments;
  environments.reserve(targets.size());
  for (const Target& target : targets) environments.push_back(&target.environment);
  for (const Check& check : check_machine(user_variables(asked), environments)) tell(check);
  for (const std::string& warning : suppressions.warnings) {
    tell({CheckLevel::warning, "suppressions", warning, "narrow or remove the rule"});
  }
  for (const Check& refusal : refusals) tell(refusal);

  const std::vector<Device> usable = check_gpus(request, vendors, targets, tell);
  for (const GpuVendorState& vendor : vendors) {
    result.devices.insert(result.devices.end(), vendor.found.devices.begin(), vendor.found.devices.end());
  }
  for (Target& target : targets) check_binary(request, target, result.devices, usable, tell);
  if (request.targets.entries.empty()) check_system_runtime(request, suppressions, tell);
  return result;
}

}  // namespace sanrun
