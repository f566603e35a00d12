#include "cli/gpu_flags.hpp"

#include <fmt/core.h>

#include "config/values.hpp"
#include "model/error.hpp"
#include "os/paths.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

DeviceNeed need_in(std::string_view text) {
  const std::size_t sign = text.rfind('=');
  return {NameFilter(sign == std::string_view::npos ? "" : text.substr(0, sign)),
          parse_gpu_count(text, "--gpus-per-test").value_or(DeviceNeed::all)};
}

std::vector<std::string> wrapper_in(const std::string& command, const Environment& variables) {
  std::vector<std::string> words = split_shell_words(command);
  const auto program = words.empty() ? std::nullopt : find_program(words.front(), variables);
  if (!program)
    throw UsageError(fmt::format("--wrap '{}': no such program; give its path, or put it on PATH", command));
  words.front() = *program;
  return words;
}

}  // namespace

void GpuFlags::declare_for_selecting(Flags& flags) {
  flags.value("--gpus", "LIST", gpus, "The GPUs to use, such as 0,2 (default: all that are visible)");
}

void GpuFlags::declare_for_running(Flags& flags) {
  flags.value("--jobs-per-gpu", "N", jobs_per_gpu, "Processes on one GPU at once (default: 1)");
  flags.repeated("--gpus-per-test", "[FILTER=]N|all", gpus_per_test,
                 "GPUs for each test, or for those that FILTER selects (default: 1)");
  flags.value("--device-leaks", "off|warn|fail", device_leaks,
              "For device memory, streams and events that are never released (default: warn)");
  flags.value("--health-check", "on|off", health_check,
              "Check a GPU after a failure on it, and give up a sick one (default: on)");
  flags.toggle("--no-device-wait", no_device_wait, "Do not wait for the GPU at each test's end");
  flags.value("--wrap", "COMMAND", wrap,
              "Run the binaries under COMMAND; compute-sanitizer's reports become findings");
}

std::size_t GpuFlags::jobs_per_device() const {
  return jobs_per_gpu ? parse_count(*jobs_per_gpu, "--jobs-per-gpu", 1, most_gpus) : 1;
}

DeviceRequest GpuFlags::device_request(bool requires_gpu) const {
  return {.list = gpus,
          .is_required = requires_gpu,
          .is_for_every_binary = requires_gpu || gpus || jobs_per_gpu || !gpus_per_test.empty()};
}

GpuSettings GpuFlags::settings(const Environment& variables) const {
  GpuSettings settings{
      .waits = !no_device_wait,
      .checks_health = parse_choice(health_check.value_or("on"), "--health-check", {"on", "off"}) == "on"};
  const std::string_view leaks =
      parse_choice(device_leaks.value_or("warn"), "--device-leaks", {"off", "warn", "fail"});
  if (leaks != "warn") settings.leaks = leaks == "off" ? DeviceLeaks::off : DeviceLeaks::fail;
  for (const std::string& need : gpus_per_test) settings.needs.push_back(need_in(need));
  if (wrap) settings.wrapper = wrapper_in(*wrap, variables);
  return settings;
}

std::vector<std::string> GpuFlags::as_words() const {
  std::vector<std::string> words;
  for (const std::string& need : gpus_per_test) words.insert(words.end(), {"--gpus-per-test", need});
  if (device_leaks) words.insert(words.end(), {"--device-leaks", *device_leaks});
  if (health_check) words.insert(words.end(), {"--health-check", *health_check});
  if (no_device_wait) words.emplace_back("--no-device-wait");
  if (wrap) words.insert(words.end(), {"--wrap", *wrap});
  return words;
}

}  // namespace sanrun
