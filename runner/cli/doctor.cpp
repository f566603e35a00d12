// sanrun doctor: says whether this machine can run the binaries, and what to mend.
#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "cli/environment_flags.hpp"
#include "config/selection_settings.hpp"
#include "doctor/checkup.hpp"
#include "frameworks/gtest.hpp"
#include "gpu/vendors.hpp"
#include "model/error.hpp"
#include "os/kernel.hpp"
#include "os/terminal.hpp"
#include "report/console_text.hpp"
#include "suite/plan.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

CheckLevel worst_of(const std::vector<Check>& checks) {
  return checks.empty() ? CheckLevel::ok : std::ranges::max(checks, {}, &Check::level).level;
}

void print_check(Terminal& terminal, const Check& check) {
  constexpr std::array styles = {Style::green, Style::yellow, Style::red};
  ConsoleText text(terminal.wants_colour());
  text.labelled(fmt::format("{:<7}", name_of(check.level)), styles.at(static_cast<std::size_t>(check.level)),
                fmt::format("{:<13} {}", check.topic, check.text));
  if (!check.remedy.empty()) text.line(fmt::format("{:<21} remedy: {}", "", check.remedy));
  terminal.write(text.str());
}

void print_settings_and_tally(Terminal& terminal, const CheckupResult& result,
                              const std::vector<Check>& checks) {
  ConsoleText text(terminal.wants_colour());
  text.blank_line();
  text.line("Settings", Style::bold);
  for (const auto& [name, value, origin] : result.settings)
    text.line(fmt::format("  {} ({}): {}", name, origin, value));
  text.blank_line();
  const auto tally = [&](CheckLevel level) {
    return count_of(static_cast<std::size_t>(std::ranges::count(checks, level, &Check::level)),
                    name_of(level));
  };
  text.line(fmt::format("{}: {}, {}", count_of(checks.size(), "check"), tally(CheckLevel::error),
                        tally(CheckLevel::warning)),
            Style::bold);
  terminal.write(text.str());
}

void print_checkup_as_json(const CheckupResult& result, const std::vector<Check>& checks) {
  using Json = nlohmann::ordered_json;
  Json all{{"format", 1},
           {"level", name_of(worst_of(checks))},
           {"checks", Json::array()},
           {"devices", Json::array()},
           {"settings", Json::array()}};
  for (const auto& [level, topic, text, remedy] : checks) {
    all["checks"].push_back(
        {{"level", name_of(level)}, {"topic", topic}, {"text", text}, {"remedy", remedy}});
  }
  for (const Device& device : result.devices) {
    all["devices"].push_back({{"vendor", traits_of(device.vendor).name},
                              {"index", device.index},
                              {"arch", device.arch},
                              {"name", device.name},
                              {"uuid", device.uuid},
                              {"memory_bytes", device.memory_bytes}});
  }
  for (const auto& [name, value, origin] : result.settings) {
    all["settings"].push_back({{"name", name}, {"value", value}, {"origin", origin}});
  }
  std::cout << printable_json(all.dump(2, ' ', false, Json::error_handler_t::replace)) << '\n';
}

class DoctorCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.operands("BINARY", binaries_, "Test executables to check; their own arguments go after --");
    flags.value("--suite", "FILE|NAME", suite_, "Check a suite's programs, with its settings");
    flags.toggle("--json", as_json_, "Print the checks, the devices and the settings as JSON");
    flags.repeated("--require", "gpu,asan", require_,
                   "Make a missing GPU, or a binary without ASan's checks, an error");
    flags.value("--gpus", "LIST", gpus_, "Check only these GPUs: indices or UUIDs (default: all)");
    flags.value("--health-timeout", "TIME", health_timeout_,
                "Limit for one GPU's allocation and copy (default: 60s)");
    flags.value("--startup-timeout", "TIME", startup_timeout_,
                "Limit for a binary to list its tests (default: 15m)");
    environment_.declare(flags);
  }

  int execute(const std::vector<std::string>& trailing) override {
    if (binaries_.empty() && !suite_ && !trailing.empty())
      throw UsageError("the words after -- are for a binary; name one before it");
    const CheckupRequest request = checkup_request(adopt_plan(trailing), trailing);
    const std::vector<ShownSetting> selection = selection_settings(request.targets);
    Terminal terminal;
    std::vector<Check> checks;
    CheckupResult result = run_checkup(request, [&](const Check& check) {
      checks.push_back(check);
      if (!as_json_) print_check(terminal, check);
    });
    result.settings.insert(result.settings.begin(), selection.begin(), selection.end());
    if (as_json_) {
      print_checkup_as_json(result, checks);
    } else {
      print_settings_and_tally(terminal, result, checks);
    }
    return worst_of(checks) == CheckLevel::error ? exit_code::no_verdict : exit_code::passed;
  }

 private:
  std::vector<Entry> adopt_plan(const std::vector<std::string>& trailing) {
    if (binaries_.empty() && !suite_) return {};
    const Environment variables = user_variables(environment_.request());
    Plan plan = make_plan({.suite = suite_,
                           .gpus = gpus_,
                           .binaries = binaries_,
                           .arguments = trailing,
                           .variables = variables});
    environment_.adopt(plan);
    plan.give("require", require_);
    plan.give("startup_timeout", startup_timeout_);
    // CTest may name a program many times, or one that is missing.
    std::set<std::filesystem::path> seen{std::filesystem::path()};
    std::erase_if(plan.entries, [&](const Entry& entry) { return !seen.insert(entry.program).second; });
    return std::move(plan.entries);
  }

  CheckupRequest checkup_request(std::vector<Entry> entries, const std::vector<std::string>& trailing) const {
    CheckupRequest request{.targets = {.entries = std::move(entries), .environment = environment_.request()},
                           .gpus = gpus_};
    request.targets.filter =
        sort_gtest_arguments(trailing, user_variables(request.targets.environment)).filter;
    const Requirements required = parse_requirements(require_, "--require");
    request.requires_gpu = required.gpu;
    request.requires_asan = required.asan;
    if (request.requires_asan && request.targets.entries.empty())
      throw UsageError("--require asan is about binaries; name one");
    if (health_timeout_) request.health_seconds = parse_seconds(*health_timeout_, "--health-timeout");
    if (startup_timeout_)
      request.limits.startup_seconds = parse_seconds(*startup_timeout_, "--startup-timeout");
    return request;
  }

  // What a run from this shell would take, unless its flags say otherwise.
  std::vector<ShownSetting> selection_settings(const TargetRequest& request) const {
    const Environment variables = user_variables(request.environment);
    const Setting<Shard> shard = choose_shard({}, variables);
    const Setting<std::string> filter = choose_filter({}, request.filter, variables);
    const auto or_default = [](const std::string& origin) { return origin.empty() ? "default" : origin; };
    return {{"shard", fmt::format("{}/{}", shard.value.index, shard.value.count), or_default(shard.origin)},
            {"filter", filter.value.empty() ? "none" : filter.value, or_default(filter.origin)},
            {"CPUs", std::to_string(usable_cpus()), "affinity and cgroup"},
            {"GPUs", gpus_.value_or("all"), gpus_ ? "--gpus" : "default"}};
  }

  std::vector<std::string> binaries_;
  std::vector<std::string> require_;
  std::optional<std::string> suite_;
  std::optional<std::string> gpus_;
  std::optional<std::string> health_timeout_;
  std::optional<std::string> startup_timeout_;
  bool as_json_ = false;
  EnvironmentFlags environment_;
};

}  // namespace

std::unique_ptr<Command> make_doctor_command() { return std::make_unique<DoctorCommand>(); }

}  // namespace sanrun
