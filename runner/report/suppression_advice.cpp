#include "report/suppression_advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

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

std::vector<const Finding*> all_findings_in(const Results& results) {
  std::vector<const Finding*> findings;
  findings.reserve(results.findings.size());
  for (const FindingResult& found : results.findings) findings.push_back(&found.finding);
  return findings;
}

std::string rule_comment(std::string_view text) { return printable_line(fmt::format("# {}", text)) + "\n"; }

// LeakSanitizer also passes over all that a suppressed block points to.
std::vector<const Finding*> may_be_owned_by(const FindingResult& root, const Results& results) {
  std::vector<const Finding*> owned;
  for (const FindingResult& other : results.findings) {
    const bool is_near = root.tests.empty()
                             ? other.tests.empty()
                             : std::ranges::find_first_of(root.tests, other.tests) != root.tests.end();
    if (&other != &root && root.finding.tool == Tool::lsan &&
        other.finding.text.starts_with("Indirect leak") && is_near)
      owned.push_back(&other.finding);
  }
  return owned;
}

std::string comments_on_others(std::string_view verb, const std::vector<const Finding*>& others) {
  std::string text;
  for (const Finding* other : others)
    text += rule_comment(fmt::format("It {} {}: {}", verb, other->id, describe(*other)));
  return text;
}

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
    if (rule_hides(rule, found.finding)) hidden.push_back(found.finding.id);
  }
  if (hidden.size() == 1) return std::nullopt;
  if (hidden.empty()) return warning_about_rule(rule, "is unused: it matches no finding of that run");
  return warning_about_rule(rule, fmt::format("is broad: it would hide {} ({})",
                                              count_of(hidden.size(), "finding"), join(hidden, ", ")));
}

}  // namespace

std::string drafted_rules(const Results& results, const std::vector<const FindingResult*>& wanted) {
  constexpr std::size_t most_named = 3;
  const std::vector<const Finding*> all = all_findings_in(results);
  std::set<std::string> written;
  std::string text;
  for (const FindingResult* found : wanted) {
    const Finding& finding = found->finding;
    if (!text.empty()) text += '\n';
    text += rule_comment(fmt::format("{}: {}", finding.id, describe(finding)));
    text += rule_comment(join(describe_places(results, *found, most_named), "; "));
    const std::optional<RuleDraft> draft = draft_rule(finding, all);
    if (!draft) {
      text += rule_comment(
          "No rule can hide this. Mend it, or accept it with [[known]] in a suite or with --baseline.");
      continue;
    }
    if (!draft->breadth.empty()) text += rule_comment(draft->breadth);
    text += comments_on_others("also hides", draft->also_hides);
    text += comments_on_others("may also hide the indirect leak", may_be_owned_by(*found, results));
    text += written.insert(draft->rule.rule).second ? draft->rule.rule + "\n"
                                                    : rule_comment("The rule stands above.");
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
        std::optional<std::string> complaint = lint_rule(rule);
        if (const auto [first, is_new] = first_lines.emplace(rule.rule, number); !is_new) {
          complaint = warning_about_rule(rule, fmt::format("repeats line {}", first->second));
        }
        if (!complaint && results != nullptr) complaint = complaint_from_run(rule, *results);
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
