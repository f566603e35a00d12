#include "settings/settings.hpp"

#include <fmt/core.h>

#include "model/error.hpp"
#include "options/options.hpp"
#include "os/paths.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

void append_flag(std::vector<std::string>& words, const Setting& row, const std::vector<std::string>& texts) {
  for (const std::string& text : texts) {
    if (!row.is_operand()) words.push_back(row.flag());
    if (row.type.has_optional_value && !text.empty()) words.back() += "=" + text;
    if (row.type.kind != ValueType::Kind::toggle) words.push_back(text);
  }
}

}  // namespace

void Settings::add(const Setting& row, std::string text, SettingSource source) {
  Given& values = given_[&row][source];
  values.origin = source == SettingSource::suite ? fmt::format("the suite's {}", row.suite_key) : row.flag();
  if (!row.repeats) values.texts.clear();
  values.texts.push_back(std::move(text));
}

void Settings::replace(const Setting& row, const std::string& text) {
  given_.erase(&row);
  replaced_.insert(&row);
  if (!text.empty()) add(row, text);
}

std::optional<std::string> Settings::variable(std::string_view name) const {
  std::string found = value_of(inherited, name).value_or("");
  for (const std::string& assignment : list(setting::env)) {
    if (std::string_view rest = assignment; take_until(rest, '=') == name) found = rest;
  }
  return found.empty() ? std::nullopt : std::optional(found);
}

std::map<SettingSource, Settings::Given> Settings::sources_of(const Setting& row) const {
  auto sources = given_.contains(&row) ? given_.at(&row) : std::map<SettingSource, Given>();
  for (const std::string_view name : row.variables) {
    if (name.empty() || replaced_.contains(&row)) break;
    if (const auto text = variable(name))
      sources.try_emplace(SettingSource::variable, Given{{*text}, std::string(name)});
  }
  return sources;
}

std::vector<std::string> Settings::list(const Setting& row) const {
  const auto sources = sources_of(row);
  std::vector<std::string> texts;
  for (const auto& [by, values] : sources) {
    if (by == sources.rbegin()->first || (row.repeats && by != SettingSource::variable))
      texts.insert(texts.end(), values.texts.begin(), values.texts.end());
  }
  return texts;
}

std::optional<SettingSource> Settings::source(const Setting& row) const {
  const auto sources = sources_of(row);
  return sources.empty() ? std::nullopt : std::optional(sources.rbegin()->first);
}

std::string Settings::origin(const Setting& row) const {
  const auto sources = sources_of(row);
  return sources.empty() ? "default" : sources.rbegin()->second.origin;
}

std::optional<std::string> Settings::given(const Setting& row, std::optional<SettingSource> by) const {
  const auto sources = sources_of(row);
  if (sources.empty() || (by && !sources.contains(*by))) return std::nullopt;
  return sources.at(by.value_or(sources.rbegin()->first)).texts.back();
}

bool Settings::is_on(const Setting& row) const { return has(row) && parse_toggle(text(row), origin(row)); }

std::size_t Settings::count(const Setting& row) const {
  return parse_count(text(row), origin(row), row.type.least, row.type.most);
}

double Settings::seconds(const Setting& row) const { return parse_seconds(text(row), origin(row)); }

std::string_view Settings::choice(const Setting& row) const {
  return parse_choice(text(row), origin(row), split(row.type.placeholder, '|'));
}

EnvironmentRequest Settings::environment() const {
  static const Regex starts_with_name(R"(\A[A-Za-z_]\w*=)");
  EnvironmentRequest request{
      .inherited = inherited, .rocm = given(setting::rocm), .suppressions = list(setting::suppressions)};
  for (const std::string& assignment : list(setting::env)) {
    if (!starts_with_name.found_in(assignment)) {
      throw UsageError(fmt::format("--env {}: expected NAME=VALUE, such as OMP_NUM_THREADS=4", assignment));
    }
    std::string_view rest = assignment;
    const std::string name(take_until(rest, '='));
    std::string& so_far = request.overrides[name];
    so_far = is_options_variable(name) && !so_far.empty() ? fmt::format("{}:{}", so_far, rest) : rest;
  }
  return request;
}

std::vector<std::string> Settings::portable_values(const Setting& row) const {
  if (row.type.kind == ValueType::Kind::toggle && !row.type.has_optional_value)
    return std::vector<std::string>(is_on(row) ? 1 : 0, "on");
  std::vector<std::string> texts = list(row);
  for (std::string& text : texts) {
    if (row.type.kind == ValueType::Kind::path) text = absolute_path(text);
  }
  return texts;
}

RecordedSettings Settings::recorded() const {
  RecordedSettings record;
  for (const Setting& row : all_settings()) {
    if (row.journal_key.empty()) continue;
    if (auto texts = portable_values(row); !texts.empty()) record.emplace(row.journal_key, std::move(texts));
  }
  return record;
}

std::vector<std::string> Settings::printed_words(bool names_an_entry, bool names_a_suite) const {
  std::vector<std::string> words;
  for (const Setting& row : all_settings()) {
    if (row.carried == Carried::always || (row.carried == Carried::with_entry && names_an_entry) ||
        (row.carried == Carried::with_suite && names_a_suite))
      append_flag(words, row, portable_values(row));
  }
  return words;
}

std::vector<std::string> Settings::typed_words(Commands one) const {
  std::vector<std::string> words;
  for (const Setting& row : all_settings()) {
    if ((row.commands & one) != 0 && source(row) == SettingSource::flag)
      append_flag(words, row, given_.at(&row).at(SettingSource::flag).texts);
  }
  if (!arguments.empty()) words.emplace_back("--");
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

}  // namespace sanrun
