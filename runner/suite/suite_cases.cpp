#include "suite/suite_cases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "text/name_filter.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

std::vector<std::string> words_in(const TomlTable& table, std::string_view key) {
  std::vector<std::string> words;
  for (const Written& word : table.list(key, TomlTable::Kind::string_or_number).value_or(WrittenList()))
    words.push_back(word.text);
  return words;
}

std::string line_pattern_in(const TomlTable& table, std::string_view key, std::string fallback = {}) {
  const std::optional<Written> pattern = table.text(key);
  if (!pattern) return fallback;
  std::size_t groups = 0;
  try {
    groups = Regex(pattern->text).group_count();
  } catch (const std::runtime_error& error) {
    table.refuse(key, fmt::format("'{}' is not a regular expression: {}", key, error.what()));
  }
  if (groups == 0)
    table.refuse(key, fmt::format("'{}' needs brackets around the case's name, as in '^(.+): OK$'", key));
  return pattern->text;
}

Entry entry_for_unlisted(Entry entry, const std::string& name, const std::vector<std::string>& arguments) {
  entry.name =
      fmt::format("{}/{}", entry.name.empty() ? entry.program.filename().string() : entry.name, name);
  entry.framework = Framework::plain;
  entry.runs_unlisted_cases = true;
  entry.earlier_seconds = 0;
  entry.arguments.insert(entry.arguments.end(), arguments.begin(), arguments.end());
  return entry;
}

}  // namespace

std::optional<SuiteCases> cases_in(const TomlTable& test) {
  if (!test.has("cases")) return std::nullopt;
  if (test.has("framework")) test.refuse("framework", "a [[test]] takes 'framework' or 'cases', not both");
  const TomlTable table = test.table("cases");
  table.allow_only(
      {"program", "list", "listed", "select", "separator", "passed", "failed", "skipped", "unlisted"});
  for (const char* key : {"list", "select", "passed"}) {
    if (words_in(table, key).empty()) table.refuse(key, fmt::format("'cases' needs '{}'", key));
  }
  SuiteCases cases{.program = table.text("program").value_or(Written{"*"}).text,
                   .rules = {.list_arguments = words_in(table, "list"),
                             .select_arguments = words_in(table, "select"),
                             .separator = table.text("separator").value_or(Written()).text,
                             .listed = line_pattern_in(table, "listed", "(.+)"),
                             .passed = line_pattern_in(table, "passed"),
                             .failed = line_pattern_in(table, "failed"),
                             .skipped = line_pattern_in(table, "skipped")}};
  if (!contains(join(cases.rules.select_arguments, " "), CaseRules::placeholder))
    table.refuse("select", R"('select' needs {} where the names go, as in ["--case", "{}"])");
  const TomlTable unlisted = table.table("unlisted");
  for (const std::string& name : unlisted.keys()) cases.unlisted[name] = words_in(unlisted, name);
  return cases;
}

void open_into_cases(std::vector<Entry>& entries, const SuiteCases& cases) {
  for (std::size_t index = 0, count = entries.size(); index < count; ++index) {
    // CTest may judge an entry as a whole, or name single tests of a framework.
    if (entries[index].framework || !glob_matches(cases.program, entries[index].program.filename().string()))
      continue;
    for (const auto& [name, arguments] : cases.unlisted)
      entries.push_back(entry_for_unlisted(entries[index], name, arguments));
    Entry& entry = entries[index];
    entry.framework = Framework::cases;
    entry.cases = cases.rules;
    entry.was_one_test = true;
  }
}

}  // namespace sanrun
