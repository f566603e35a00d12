#include "suite/expander.hpp"

#include <fmt/core.h>

#include "model/error.hpp"
#include "options/options.hpp"
#include "os/paths.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"
#include "text/suggestion.hpp"

namespace sanrun {

// Within a default, stops before the brace that closes it.
// NOLINTNEXTLINE(misc-no-recursion): no deeper than deepest_nesting
std::string Expander::expand(std::string_view& rest, const Written& whole, std::size_t depth, bool is_used) {
  if (depth > deepest_nesting)
    throw UsageError(fmt::format("{}: over {} variables within each other", whole.place, deepest_nesting));
  std::string text;
  while (!rest.empty() && (depth == 0 || rest.front() != '}')) {
    if (consume(rest, "${")) {
      text += reference(rest, whole, depth, is_used);
    } else {
      text += rest.front();
      rest.remove_prefix(rest.starts_with("$$") ? 2 : 1);
    }
  }
  return text;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than deepest_nesting
std::string Expander::reference(std::string_view& rest, const Written& whole, std::size_t depth,
                                bool is_used) {
  static const Regex leading_name(R"(\A\w*)");
  const std::string name(leading_name.search(rest).value_or(std::vector<std::string_view>(1)).front());
  rest.remove_prefix(name.size());
  std::optional<std::string> value = value_of(variables_, name);
  if (consume(rest, ":-")) {
    const std::string fallback = expand(rest, whole, depth + 1, is_used && !value);
    value = value.value_or(fallback);
  }
  if (name.empty() || !consume(rest, "}"))
    throw UsageError(whole.place + ": write ${NAME} or ${NAME:-default}, and $$ for a dollar sign");
  if (!is_used) return {};
  names_read_.insert(name);
  if (value) {
    charge(value->size(), whole.place);
    return *value;
  }
  std::vector<std::string> names;
  for (const auto& variable : variables_) {
    if (!variable.second.empty()) names.push_back(variable.first);
  }
  const auto near = nearest_name(name, names);
  throw UsageError(fmt::format("{0}: the variable {1} is not set; set it, or write ${{{1}:-default}}{2}",
                               whole.place, name, near ? fmt::format("; did you mean '{}'?", *near) : ""));
}

void Expander::charge(std::size_t bytes, std::string_view place) {
  constexpr std::size_t most_mib = 64;
  bytes_charged_ += bytes;
  if (bytes_charged_ <= most_mib << 20U) return;
  throw UsageError(fmt::format(
      "{}: the settings of all tests together expand to over {} MiB; split the tests among several runs",
      place, most_mib));
}

std::string Expander::text(const Written& written) {
  std::string_view rest = written.text;
  return written.is_from_flag ? written.text : expand(rest, written, 0, true);
}

std::vector<std::string> Expander::texts(const WrittenList& list) {
  std::vector<std::string> expanded;
  expanded.reserve(list.size());
  for (const Written& written : list) expanded.push_back(text(written));
  return expanded;
}

std::filesystem::path Expander::path(const Written& written, const std::filesystem::path& base) {
  if (written.is_from_flag || written.text.starts_with("${")) return absolute_path(text(written));
  return absolute_path((base.empty() ? folder_ : base) / text(written));
}

void Expander::append_changes(const WrittenVariables& written, std::vector<VariableChange>& changes) {
  for (const Written& name : written.unset)
    changes.push_back({.name = name.text, .operation = VariableChange::Operation::unset, .is_base = true});
  for (const auto& [name, value] : written.set) {
    const std::string expanded = text(value);
    changes.push_back({.name = name,
                       .value = is_options_variable(name) ? Options(expanded, value.place).text() : expanded,
                       .is_base = true});
  }
  for (const auto& [tool, values] : written.options) {
    Options options;
    for (const auto& [key, value] : values) options.append({key, text(value)});
    changes.push_back({.name = options_variable(tool), .value = options.text(), .is_base = true});
  }
}

}  // namespace sanrun
