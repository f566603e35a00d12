#include "report/suppression_advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "model/error.hpp"
#include "report/finding_text.hpp"
#include "report/wording.hpp"
#include "suppressions/drafts.hpp"
#include "suppressions/lint.hpp"
#include "suppressions/rules.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

std::string rule_comment(std::string_view text) { return printable_line(fmt::format("# {}", text)) + "\n"; }

std::optional<std::string> complaint_from_run(const SuppressionRule& rule, const Results& results) {
  for (const BinaryResult& binary : results.binaries) {
    if (auto warning = lint_rule_for_binary(rule, binary.path)) return warning;
  }
  const auto applied = std::ranges::find_if(
      results.suppressions, [&](const SuppressionResult& used) { return used.rule.rule == rule.rule; });
  if (applied != results.suppressions.end()) {
    return rule.counted && applied->hits == 0
               ? std::optional(warning_about_rule(rule, "is unused: it had no hit in that run"))
               : std::nullopt;
  }
  std::vector<std::string> hidden;
  for (const FindingResult& found : results.findings) {
    if (const auto wrapper = wrapper_matched(rule, found.finding))
      return lint_rule_for_wrapper(rule, wrapper);
    if (rule_hides(rule, found.finding)) hidden.push_back(found.finding.id);
  }
  if (hidden.size() == 1) return std::nullopt;
  if (hidden.empty()) return warning_about_rule(rule, "is unused: it matches no finding of that run");
  return warning_about_rule(rule, fmt::format("is broad: it would hide {} ({})",
                                              count_of(hidden.size(), "finding"), join(hidden, ", ")));
}

std::optional<std::string> complaint_about(const SuppressionRule& rule, const Results* results) {
  if (auto complaint = lint_rule(rule)) return complaint;
  if (auto complaint = lint_rule_for_wrapper(rule)) return complaint;
  return results != nullptr ? complaint_from_run(rule, *results) : std::nullopt;
}

std::string advice_for(const Finding& finding, const Results& results) {
  const std::vector<RuleDraft> drafts = rules_to_try(finding);
  for (const RuleDraft& draft : drafts) {
    if (complaint_about(draft.rule, &results)) continue;
    return (draft.breadth.empty() ? "" : rule_comment(draft.breadth)) + draft.rule.rule + "\n";
  }
  return rule_comment(
             "No rule can hide this and nothing else. Mend it, use --baseline, or add this to your suite:") +
         fmt::format("#   [[known]]\n#   finding = \"{}\"\n#   reason = \"...\"\n", finding.id);
}

}  // namespace

std::string drafted_rules(const Results& results, const std::vector<const FindingResult*>& wanted) {
  constexpr std::size_t most_named = 3;
  std::string text;
  for (const FindingResult* found : wanted) {
    const Finding& finding = found->finding;
    if (!text.empty()) text += '\n';
    text += rule_comment(fmt::format("{}: {}", finding.id, describe(finding)));
    text += rule_comment(join(describe_places(results, *found, most_named), "; "));
    text += advice_for(finding, results);
  }
  return text;
}

RuleComplaints check_rules(std::string_view text, const std::string& file, const Results* results) {
  RuleComplaints complaints;
  std::map<std::string, int> first_lines;
  for (int number = 1; !text.empty(); ++number) {
    try {
      for (const SuppressionRule& rule : parse_suppressions(take_line(text), file, number)) {
        ++complaints.rules;
        std::optional<std::string> complaint = complaint_about(rule, results);
        if (const auto [first, is_new] = first_lines.emplace(rule.rule, number); !is_new) {
          complaint = warning_about_rule(rule, fmt::format("repeats line {}", first->second));
        }
        if (complaint) complaints.lines.push_back(std::move(*complaint));
      }
    } catch (const UsageError& error) {
      complaints.lines.emplace_back(error.what());
      complaints.has_malformed_line = true;
    }
  }
  return complaints;
}

}  // namespace sanrun
