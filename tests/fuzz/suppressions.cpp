// The input is a suppression file, and also the value of a variable such as ASAN_OPTIONS.
#include <algorithm>

#include "model/error.hpp"
#include "options/policy.hpp"
#include "suppressions/lint.hpp"
#include "suppressions/rules.hpp"
#include "targets.hpp"
#include "text/strings.hpp"

namespace sanrun::fuzz {
namespace {

// Nothing if `read` refuses its input.
template <typename Read>
auto unless_refused(Read read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

bool are_same_rules(const std::vector<SuppressionRule>& left, const std::vector<SuppressionRule>& right) {
  return std::ranges::equal(left, right, {}, &SuppressionRule::rule, &SuppressionRule::rule);
}

void check_suppression_file(std::string_view text) {
  const auto rules = unless_refused([&] { return parse_suppressions(text, "a.supp"); });
  if (!rules) return;
  std::string cleaned;
  std::string from_windows;
  for (const SuppressionRule& rule : *rules) {
    require(tool_of_suppression_kind(kind_of_rule(rule)).has_value(), "a rule is for a tool");
    require(!pattern_of_rule(rule).empty(), "a rule has a pattern");
    lint_rule(rule);
    lint_rule_for_binary(rule, "/build/bin/gemm-test");
    cleaned += rule.rule + "\n";
    from_windows += "\xEF\xBB\xBF " + rule.rule + "  # why\r\n\r\n";
  }
  require(are_same_rules(parse_suppressions(cleaned, "b.supp"), *rules), "clean rules stay as they are");
  require(are_same_rules(parse_suppressions(from_windows, "c.supp"), *rules), "an editor changes no rule");
  suppression_file_for(Tool::lsan, *rules);
}

void check_options(std::string_view text) {
  const auto options = unless_refused([&] { return Options(text, "ASAN_OPTIONS"); });
  if (!options) return;
  require(Options(options->text(), "again").items() == options->items(), "options are written as read");

  const auto settled = unless_refused([&] {
    return settle_options({{Tool::asan, *options}, {Tool::lsan, *options}},
                          variables_read_by(Tool::asan, false));
  });
  if (!settled) return;
  const Options given(settled->options.at(Tool::asan).text(), "settled");
  require(given.get("halt_on_error") == "1", "ASan halts on an error");
  const auto code = parse_integer<std::int64_t>(given.get("exitcode").value_or(""));
  require(code && *code % 256 != 0, "a process with errors does not exit 0");
  require(settled->detects_leaks || !settled->warnings.empty(), "unchecked leaks are named");
}

}  // namespace

void suppressions(std::string_view input) {
  check_suppression_file(input);
  check_options(input);
}

}  // namespace sanrun::fuzz
