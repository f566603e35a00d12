#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "doctor/checks.hpp"
#include "host/device_health.hpp"
#include "logs/report_parser.hpp"
#include "os/commands.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

std::string device_label(const Device& device) {
  std::vector<std::string> facts = {device.arch, device.name, device.uuid};
  if (device.memory_bytes != 0)
    facts.push_back(fmt::format("{:.1f} GiB", static_cast<double>(device.memory_bytes) / (1U << 30U)));
  std::erase(facts, "");
  return fmt::format("GPU {}{}", device.index, facts.empty() ? "" : " (" + join(facts, ", ") + ")");
}

std::vector<TestEnvironment> environments_to_try(const CheckupRequest& request, const Device& device,
                                                 const std::vector<Target>& targets) {
  std::vector<TestEnvironment> environments;
  std::set<std::vector<std::string>> commands;
  for (const Target& target : targets) {
    if (target.environment.binary.gpu_vendor != device.vendor) continue;
    if (commands.insert(health_check(target.environment, device).words).second)
      environments.push_back(target.environment);
  }
  if (environments.empty()) {
    environments.push_back(
        prepare_environment(health_command(device.vendor).front(), request.targets.environment, {}));
  }
  return environments;
}

// Why the check says nothing about the device, if so.
std::optional<ToolFailure> obstacle_to_health_check(const CommandResult& result, std::string_view last_line) {
  const auto* exited = std::get_if<Exited>(&result.ending);
  if (exited != nullptr && exited->code == health_exit::no_runtime) {
    return ToolFailure{std::string(last_line),
                       "name a test binary, or give --rocm or LD_LIBRARY_PATH the runtime's place"};
  }
  return parse_reports(result.output).startup_failure;
}

Check check_of_sickness(const Device& device, const CommandResult& result, std::string_view last_line,
                        CheckLevel level) {
  return {
      level, "health",
      fmt::format("{} is sick: its check {}{}{}", device_label(device), describe(result.ending),
                  last_line.empty() ? "" : ": ", last_line),
      fmt::format("look for other users and for errors with `{}` and `dmesg`, or leave it out with --gpus",
                  traits_of(device.vendor).monitor)};
}

}  // namespace

std::vector<Device> check_health(const CheckupRequest& request, const std::vector<Device>& devices,
                                 const std::vector<Target>& targets, CheckLevel level_if_sick,
                                 const TellCheck& tell) {
  std::vector<Device> usable = devices;
  if (const std::string program = health_command(devices.front().vendor).front();
      !is_executable_file(program)) {
    tell({CheckLevel::warning, "health", fmt::format("not tried: {} is missing", program),
          "install sanrun again"});
    return usable;
  }
  for (const TestEnvironment& environment : environments_to_try(request, devices.front(), targets)) {
    std::vector<ExternalCommand> commands;
    commands.reserve(devices.size());
    for (const Device& device : devices) commands.push_back(health_check(environment, device));
    const std::vector<CommandResult> results = run_commands(commands, request.health_seconds);
    for (std::size_t index = 0; index < devices.size(); ++index) {
      const Device& device = devices[index];
      const CommandResult& result = results[index];
      const std::vector<std::string_view> lines = split(result.output, '\n');
      const std::string_view last_line = lines.empty() ? "" : lines.back().substr(0, 500);
      const auto* exited = std::get_if<Exited>(&result.ending);
      if (exited != nullptr && exited->code == health_exit::healthy) {
        tell({.topic = "health", .text = device_label(device) + " allocates and copies"});
      } else if (const auto obstacle = obstacle_to_health_check(result, last_line)) {
        tell({CheckLevel::warning, "health",
              fmt::format("{} was not tried: {}", device_label(device), obstacle->title), obstacle->remedy});
      } else {
        tell(check_of_sickness(device, result, last_line, level_if_sick));
        std::erase(usable, device);
      }
    }
  }
  return usable;
}

}  // namespace sanrun
