#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "doctor/checks.hpp"
#include "engine/listing.hpp"
#include "gpu/devices.hpp"
#include "host/gpu_code.hpp"
#include "launch/system_launcher.hpp"
#include "os/commands.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

void check_runtime(const CheckupRequest& request, const Target& target, const TellCheck& tell) {
  const TestEnvironment& environment = target.environment;
  const BinaryInfo& binary = environment.binary;
  const std::string rebuild = "compile and link it with -fsanitize=address";
  if (binary.main_tool()) {
    std::vector<std::string> tools;
    tools.reserve(binary.sanitizers.size());
    for (const Tool tool : binary.sanitizers) tools.emplace_back(name_of(tool));
    const std::string source =
        binary.linkage == RuntimeLinkage::linked_in
            ? "linked in"
            : fmt::format("{} from {}", environment.preloaded_runtime.empty() ? "loaded" : "preloaded",
                          binary.shared_runtime.string());
    tell({.topic = "runtime",
          .text = fmt::format("{} has {}, {}", target.name, join(tools, " and "), source)});
  }
  if (request.requires_asan &&
      !(binary.sanitizers.contains(Tool::asan) && environment.has_compiled_in_checks)) {
    tell({CheckLevel::error, "runtime", target.name + " lacks ASan's checks, which --require asks for",
          rebuild});
  }
  for (Advice warning : target.warnings) {
    if (warning.remedy.empty()) {
      warning.remedy = warning.is_about_build
                           ? "unless that is meant, rebuild it; -fsanitize=address adds the checks"
                           : "change that, unless it is meant";
    }
    tell(check_of(CheckLevel::warning, warning.is_about_build ? "build" : "environment", warning));
  }
}

void check_targets(const Target& target, const std::vector<Device>& devices, const TellCheck& tell) {
  const GpuCode code = gpu_code_of(target.environment.binary);
  if (code.targets.empty() && code.unreadable.empty()) return;
  std::map<std::string, std::vector<GpuAdvice>> advice_by_arch;
  for (const Device& device : devices) {
    if (!device.arch.empty()) advice_by_arch[device.arch] = check_gpu_code(target.environment, device.arch);
  }
  const bool fits_none = std::ranges::all_of(advice_by_arch, [](const auto& entry) {
    return std::ranges::any_of(entry.second, &GpuAdvice::is_fatal);
  });
  for (const auto& [arch, all] : advice_by_arch) {
    for (const GpuAdvice& advice : all) {
      tell({fits_none ? CheckLevel::error : CheckLevel::warning, "targets", advice.text, advice.remedy});
    }
    if (!all.empty()) continue;
    tell({.topic = "targets",
          .text = fmt::format("{} fits {}, with code for {}{}", target.name, arch,
                              join({code.targets.begin(), code.targets.end()}, ", "),
                              code.has_device_checks ? "; ASan can check its kernels" : "")});
  }
}

Check check_of_problem(std::string topic, const ProblemSeen& problem) {
  const std::vector<std::string_view> lines = split(problem.detail, '\n');
  const bool adds_words = !lines.empty() && !contains(problem.title, trim(lines.back()));
  return {CheckLevel::error, std::move(topic),
          adds_words ? fmt::format("{}; its last line: {}", problem.title, lines.back()) : problem.title,
          problem.remedy};
}

// Lists its tests, as a run would. Returns whether it starts and can check for leaks.
bool check_start(const CheckupRequest& request, Target& target, const TellCheck& tell) {
  const ScratchFolder scratch;
  std::vector<Target> listed;
  listed.push_back(std::move(target));
  SystemLauncher launcher(request.limits, scratch.path());
  Workers workers(launcher, 1);
  const Listing listing = list_tests(listed, workers, [](const Progress&) {}).by_target.front();
  target = std::move(listed.front());
  if (launcher.stop_signal() != 0) throw StoppedBySignal(launcher.stop_signal());
  if (listing.problem) {
    tell(check_of_problem("start", *listing.problem));
    return false;
  }
  tell({.topic = "start",
        .text = fmt::format("{} lists {}", target.name, count_of(listing.tests.size(), "test"))});
  if (target.uses_probe()) {
    tell({.topic = "probe", .text = "it loads into " + target.name});
  } else if (target.probe_failed_to_load) {
    tell({CheckLevel::warning, "probe",
          fmt::format("it does not work in {}, so runs split batches, which is slower", target.name),
          "link the binary dynamically, against a glibc no older than sanrun's, and do not make it setuid"});
  }
  if (listing.leak_check_problem) {
    tell(
        {CheckLevel::error, "ptrace", listing.leak_check_problem->title, listing.leak_check_problem->remedy});
  }
  return !listing.leak_check_problem;
}

}  // namespace

void check_binary(const CheckupRequest& request, Target& target, const std::vector<Device>& devices,
                  const std::vector<Device>& usable, const TellCheck& tell) {
  check_runtime(request, target, tell);
  check_targets(target, devices, tell);

  // Some binaries open a GPU just to list their tests, and a sick one would hang them.
  const auto is_its_kind = [&](const Device& device) {
    return target.environment.binary.gpu_vendor == device.vendor;
  };
  if (const auto device = std::ranges::find_if(usable, is_its_kind); device != usable.end()) {
    pin_devices(target.environment.variables, {*device});
    if (target.probed_environment) pin_devices(target.probed_environment->variables, {*device});
  } else if (std::ranges::any_of(devices, is_its_kind)) {
    tell({CheckLevel::warning, "start", target.name + " was not started, because every GPU is sick",
          "mend a GPU first"});
    return;
  }
  if (target.is_plain()) {
    tell({.topic = "start",
          .text = target.name + " has no known framework: it is one test, and was not started"});
    return;
  }
  if (check_start(request, target, tell)) check_canary(request, target, tell);
}

}  // namespace sanrun
