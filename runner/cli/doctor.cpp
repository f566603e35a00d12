// What sanrun doctor prints.
#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "app/commands.hpp"
#include "cli/commands.hpp"
#include "gpu/vendors.hpp"
#include "os/terminal.hpp"
#include "report/console_text.hpp"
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

}  // namespace

int print_doctor(const Settings& settings) {
  const bool as_json = settings.is_on(setting::doctor_json);
  Terminal terminal;
  std::vector<Check> checks;
  const CheckupResult result = run_doctor(settings, [&](const Check& check) {
    checks.push_back(check);
    if (!as_json) print_check(terminal, check);
  });
  if (as_json) {
    print_checkup_as_json(result, checks);
  } else {
    print_settings_and_tally(terminal, result, checks);
  }
  return worst_of(checks) == CheckLevel::error ? exit_code::no_verdict : exit_code::passed;
}

}  // namespace sanrun
