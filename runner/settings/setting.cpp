#include "settings/setting.hpp"

#include <fmt/core.h>

#include "config/values.hpp"
#include "report/reports.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

std::deque<Setting>& table_rows() {
  static std::deque<Setting> rows;
  return rows;
}

}  // namespace

const Setting& row(std::string_view names, ValueType type, Commands commands, HelpGroup group,
                   std::string_view help, const SettingRules& rules) noexcept {
  return table_rows().emplace_back(Setting{rules, names, type, commands, group, help});
}

const std::deque<Setting>& all_settings() { return table_rows(); }

std::vector<std::string> Setting::spellings() const {
  const std::vector<std::string_view> each = split(names, ',');
  return {each.begin(), each.end()};
}

std::string Setting::help_for(Commands one) const {
  const std::string_view text = (other_help.commands & one) != 0 ? other_help.text : help;
  return default_value.empty() ? std::string(text) : fmt::format("{} (default: {})", text, default_value);
}

void Setting::check(std::string_view text, std::string_view origin) const {
  if (type.kind == ValueType::Kind::toggle) parse_toggle(text, origin);
  if (type.kind == ValueType::Kind::time) parse_seconds(text, origin);
  if (type.kind == ValueType::Kind::count) parse_count(text, origin, type.least, type.most);
  if (type.kind == ValueType::Kind::choice) parse_choice(text, origin, split(type.placeholder, '|'));
  if (type.check != nullptr) type.check(text, origin);
}

std::string_view report_names() noexcept {
  static std::string names;
  if (names.empty()) {
    for (const ReportFormat& report : all_reports())
      names.append(names.empty() ? "" : ",").append(report.name);
  }
  return names;
}

}  // namespace sanrun
