// What a row of the settings table can say.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace sanrun {

using Commands = std::uint16_t;  // a set of those below

namespace command {
enum : Commands {
  run = 1U << 0U,
  list = 1U << 1U,
  plan = 1U << 2U,
  merge = 1U << 3U,
  report = 1U << 4U,
  rerun = 1U << 5U,
  suppress = 1U << 6U,
  parse = 1U << 7U,
  doctor = 1U << 8U,
  env = 1U << 9U,
  exec = 1U << 10U,
  none = 1U << 11U,      // sanrun with no command; the highest bit
  running = run | plan,  // plan hands run's flags on to its jobs
  selecting = running | list,
  starting_binaries = selecting | rerun | doctor | env | exec,
  every = none - 1,
};
}  // namespace command

// The sections of --help, in their order.
enum class HelpGroup : std::uint8_t {
  everyday,
  suites,
  ctest,
  shards,
  verdicts,
  environment,
  gpus,
  processes
};

struct ValueType {
  // A path starts at the suite's folder if a suite gives it. It and a shell command follow a rerun's --root.
  enum class Kind : std::uint8_t { toggle, text, path, shell_command, time, count, choice };
  Kind kind;
  std::string_view placeholder;  // its parts in lower case are offered as completions
  std::size_t least = 0;
  std::size_t most = 0;
  void (*check)(std::string_view text, std::string_view origin) = nullptr;  // for a text in a suite
  bool has_optional_value = false;  // a toggle that also takes --flag=VALUE
};

namespace value {
inline constexpr ValueType toggle{ValueType::Kind::toggle};
inline constexpr ValueType toggle_or_value{.kind = ValueType::Kind::toggle, .has_optional_value = true};
inline constexpr ValueType time{ValueType::Kind::time, "TIME"};
inline constexpr ValueType file{ValueType::Kind::path, "FILE"};
inline constexpr ValueType folder{ValueType::Kind::path, "DIR"};
constexpr ValueType text(std::string_view form, decltype(ValueType::check) check = nullptr) noexcept {
  return {.kind = ValueType::Kind::text, .placeholder = form, .check = check};
}
constexpr ValueType one_of(std::string_view choices) noexcept { return {ValueType::Kind::choice, choices}; }
constexpr ValueType count(std::size_t least, std::size_t most, std::string_view name = "N") noexcept {
  return {ValueType::Kind::count, name, least, most};
}
}  // namespace value

// Whether the commands that reports print, to run a test again, carry a setting.
enum class Carried : std::uint8_t {
  never,
  always,
  with_entry,  // where they take the test from CTest or a suite
  with_suite,  // only from a suite, whose entries' names can depend on what is selected
};

struct SettingRules {
  bool repeats = false;                       // else the last value counts
  std::array<std::string_view, 2> variables;  // the first that is set counts
  std::string_view suite_key;
  std::string_view default_value;
  std::string_view journal_key;  // `rerun` restores it by this key, which must never change
  Carried carried = Carried::never;
  struct {
    Commands commands = 0;
    std::string_view text;
  } other_help;
};

struct Setting : SettingRules {
  std::string_view names;  // "-j,--jobs"; without a dash, an operand
  ValueType type;
  Commands commands;
  HelpGroup group;
  std::string_view help;

  // As messages and printed commands name it.
  std::string flag() const { return std::string(names.substr(0, names.find(','))); }
  std::vector<std::string> spellings() const;
  bool is_operand() const { return !names.starts_with('-'); }
  std::string help_for(Commands one) const;
  // Throws UsageError, which names `origin`.
  void check(std::string_view text, std::string_view origin) const;
};

// Adds a row to all_settings(). Only settings/table.hpp calls it.
const Setting& row(std::string_view names, ValueType type, Commands commands, HelpGroup group,
                   std::string_view help, const SettingRules& rules = {}) noexcept;
const std::deque<Setting>& all_settings();

// "junit,json,...", from the table of reports.
std::string_view report_names() noexcept;

}  // namespace sanrun
