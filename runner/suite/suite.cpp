#include "suite/suite.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/text_file.hpp"
#include "config/values.hpp"
#include "model/error.hpp"
#include "options/options.hpp"
#include "os/paths.hpp"
#include "os/self.hpp"
#include "suite/arch.hpp"
#include "suite/suite_cases.hpp"
#include "suite/toml_table.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"
#include "text/suggestion.hpp"

namespace sanrun {
namespace {

using Keys = std::vector<std::string>;
constexpr TomlTable::Kind or_number = TomlTable::Kind::string_or_number;

Keys together(std::initializer_list<Keys> lists) {
  Keys all;
  for (const Keys& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

Keys variable_keys() { return {"env", "unset", "options"}; }
Keys ctest_keys() { return {"ctest", "config", "labels", "exclude_labels", "names", "exclude_names"}; }
Keys setting_keys() {
  return together({variable_keys(), ctest_keys(), {"args", "filter", "timeout", "skip_output"}});
}

std::vector<std::string> plain_list(const TomlTable& table, std::string_view key) {
  std::vector<std::string> texts;
  for (const Written& item : table.list(key).value_or(WrittenList())) {
    if (trim(item.text).empty()) table.refuse(key, fmt::format("'{}' holds an empty string", key));
    texts.push_back(item.text);
  }
  return texts;
}

std::optional<std::string> plain_text(const TomlTable& table, std::string_view key) {
  return table.text(key) ? std::optional(plain_list(table, key).front()) : std::nullopt;
}

std::optional<double> seconds_in(const TomlTable& table, std::string_view key) {
  const auto time = table.text(key, or_number);
  return time ? std::optional(parse_seconds(time->text, time->place)) : std::nullopt;
}

std::map<std::string, Written> values_in(const TomlTable& table) {
  static const Regex name(R"(\A[A-Za-z_]\w*\z)");
  std::map<std::string, Written> values;
  for (const std::string& key : table.keys()) {
    if (!name.found_in(key))
      table.refuse(key, fmt::format("'{}' is not a name of letters, digits and _", key));
    values[key] = table.text(key, or_number).value_or(Written());
  }
  return values;
}

WrittenVariables variables_in(const TomlTable& table) {
  WrittenVariables variables{table.list("unset").value_or(WrittenList()), values_in(table.table("env"))};
  for (const Written& name : variables.unset) {
    if (variables.set.contains(name.text)) table.refuse("unset", name.text + " is both set and unset");
  }
  const TomlTable options = table.table("options");
  Keys tools;
  for (const Tool tool : sanitizer_tools) {
    const TomlTable of_tool = options.table(tools.emplace_back(name_of(tool)));
    if (of_tool.has("suppressions"))
      of_tool.refuse("suppressions", "name suppression files in the suite's own key 'suppressions'");
    if (!of_tool.keys().empty()) variables.options[tool] = values_in(of_tool);
  }
  options.allow_only(tools);
  return variables;
}

TestSettings settings_in(const TomlTable& table, bool is_ctest) {
  for (const std::string& key : is_ctest ? Keys{"name", "args", "working_directory"} : ctest_keys()) {
    if (table.has(key))
      table.refuse(key,
                   fmt::format("'{}' is {} for a [[test]] with 'ctest'", key, is_ctest ? "not" : "only"));
  }
  return {.ctest = table.text("ctest"),
          .filter = table.text("filter"),
          .config = table.text("config"),
          .labels = table.list("labels"),
          .excluded_labels = table.list("exclude_labels"),
          .names = table.list("names"),
          .excluded_names = table.list("exclude_names"),
          .arguments = table.list("args", or_number).value_or(WrittenList()),
          .skip_output = plain_list(table, "skip_output"),
          .variables = variables_in(table),
          .test_seconds = seconds_in(table, "timeout"),
          .run_seconds = seconds_in(table, "run_timeout")};
}

std::map<std::string, TestSettings> categories_in(const TomlTable& table, bool is_ctest) {
  std::map<std::string, TestSettings> categories;
  for (const std::string& name : table.keys()) {
    const auto [category, is_new] = categories.try_emplace(lower_case(name));
    if (!is_new) table.refuse(name, fmt::format("the category '{}' is given twice", category->first));
    if (table.has_table(name)) {
      table.table(name).allow_only(together({setting_keys(), {"run_timeout"}}));
      category->second = settings_in(table.table(name), is_ctest);
    } else {
      category->second.filter = table.text(name);
    }
  }
  return categories;
}

std::optional<NamedFile> file_in(const TomlTable& table, std::string_view key) {
  const bool is_table = table.has_table(key);
  if (is_table) table.table(key).allow_only({"path", "optional"});
  const auto path = is_table ? table.table(key).text("path") : table.text(key);
  if (is_table && !path) table.refuse(key, fmt::format("'{}' needs a 'path'", key));
  if (!path) return std::nullopt;
  return NamedFile{*path, is_table && table.table(key).boolean("optional").value_or(false)};
}

SuiteTest test_in(const TomlTable& table) {
  table.allow_only(together({setting_keys(),
                             {"binary", "command", "name", "working_directory", "framework", "categories",
                              "categories_file", "kfd_exclude", "side_by_side", "cases"}}));
  if (std::ranges::count_if(Keys{"binary", "ctest", "command"}, [&](auto& key) { return table.has(key); }) !=
      1)
    table.refuse({}, "a [[test]] needs exactly one of 'binary', 'ctest' and 'command'");
  SuiteTest test{.name = plain_text(table, "name").value_or(""),
                 .binary = table.text("binary"),
                 .working_directory = table.text("working_directory"),
                 .cases = cases_in(table),
                 .runs_side_by_side = table.boolean("side_by_side").value_or(true),
                 .settings = settings_in(table, table.has("ctest")),
                 .categories = categories_in(table.table("categories"), table.has("ctest")),
                 .categories_file = file_in(table, "categories_file"),
                 .kfd_exclude = file_in(table, "kfd_exclude")};
  if (const auto name = table.text("framework")) test.framework = parse_framework(name->text, name->place);
  if (const auto words = table.list("command", or_number)) {
    if (words->empty()) table.refuse("command", "'command' is empty; give a program and its arguments");
    test.command = words->front();
    test.settings.arguments.insert(test.settings.arguments.begin(), words->begin() + 1, words->end());
  }
  return test;
}

std::vector<std::string> arch_patterns_in(const TomlTable& table, std::string_view key) {
  std::vector<std::string> patterns;
  for (const Written& pattern : table.list(key).value_or(WrittenList())) {
    require_known_arch(pattern.text, pattern.place);
    patterns.push_back(pattern.text);
  }
  if (table.has(key) && patterns.empty()) table.refuse(key, fmt::format("'{}' names no GPU", key));
  return patterns;
}

ArchSection arch_in(const TomlTable& table) {
  table.allow_only(together({variable_keys(), {"match", "exclude", "skip", "gating"}}));
  if (!table.has("match")) table.refuse({}, "an [[arch]] needs 'match', such as match = [\"gfx90a\"]");
  return {arch_patterns_in(table, "match"), variables_in(table), plain_list(table, "exclude"),
          plain_text(table, "skip"), table.boolean("gating")};
}

KnownSection known_in(const TomlTable& table) {
  static const Regex finding_id(R"(\A[0-9a-f]{12}\z)");
  table.allow_only({"test", "finding", "arch", "reason"});
  KnownSection known{plain_list(table, "test"), lower_case(trim(plain_text(table, "finding").value_or(""))),
                     arch_patterns_in(table, "arch"), plain_text(table, "reason").value_or(""),
                     table.place()};
  if (known.tests.empty() && known.finding.empty()) table.refuse({}, "a [[known]] needs 'test' or 'finding'");
  if (known.reason.empty()) table.refuse({}, "a [[known]] needs a 'reason'");
  if (table.has("finding") && !finding_id.found_in(known.finding))
    table.refuse("finding", "'finding' is not an id of 12 hexadecimal digits, as the summary prints it");
  return known;
}

std::filesystem::path locate_suite(const std::string& file_or_name) {
  std::error_code ignored;
  if (contains(file_or_name, "/") || is_file(file_or_name) ||
      std::filesystem::is_other(file_or_name, ignored))
    return file_or_name;
  std::vector<std::string> names;
  for (const auto& file : paths_matching(installation_root() / "share/sanrun/shards", "*.toml")) {
    if (names.emplace_back(file.stem()) == lower_case(trim(file_or_name))) return file;
  }
  throw UsageError("--suite: no such file, and an " + unknown_name("shipped suite", file_or_name, names));
}

}  // namespace

Suite read_suite(const std::string& file_or_name) {
  const std::filesystem::path file = locate_suite(file_or_name);
  const TomlTable top = TomlTable::parse(read_text_file(file, "--suite", largest_suite_file_mib), file);
  const auto format = top.text("format", or_number);
  if (format && format->text != "1") top.refuse("format", "this sanrun reads only format = 1");
  Keys keys = together(
      {variable_keys(),
       {"format", "name", "timeout", "default_category", "category_aliases", "test", "arch", "known"}});
  for (const Setting& row : all_settings()) {
    if (!row.suite_key.empty()) keys.emplace_back(row.suite_key);
  }
  top.allow_only(keys);
  if (!format) top.refuse({}, "a suite starts with: format = 1");

  Suite suite{.path = absolute_path(file),
              .name = plain_text(top, "name").value_or(file.stem()),
              .test_seconds = seconds_in(top, "timeout"),
              .variables = variables_in(top),
              .default_category = top.text("default_category")};
  for (const Setting& row : all_settings()) {
    if (row.suite_key.empty() || !top.has(row.suite_key)) continue;
    suite.settings.emplace_back(&row, row.repeats ? *top.list(row.suite_key, or_number)
                                                  : WrittenList{*top.text(row.suite_key, or_number)});
  }
  const TomlTable aliases = top.table("category_aliases");
  for (const std::string& alias : aliases.keys())
    suite.category_aliases[lower_case(alias)] = aliases.text(alias).value_or(Written());
  for (const TomlTable& table : top.tables("test")) suite.tests.push_back(test_in(table));
  for (const TomlTable& table : top.tables("arch")) suite.archs.push_back(arch_in(table));
  for (const TomlTable& table : top.tables("known")) suite.known.push_back(known_in(table));
  return suite;
}

}  // namespace sanrun
