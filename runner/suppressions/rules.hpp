// Suppression rules, read as their author meant them, and what they match. The runtimes are stricter: a byte
// order mark stops them, and a trailing comment becomes part of the pattern.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/finding.hpp"
#include "model/suppression.hpp"

namespace sanrun {

inline constexpr std::string_view builtin_check = "invalid-builtin-use";
// UBSan has one check under this name.
inline constexpr std::string_view two_implicit_checks =
    "implicit-signed-integer-truncation,implicit-integer-sign-change";

// Rules of any tool, cleaned. Throws UsageError with the file and line of a bad one.
std::vector<SuppressionRule> parse_suppressions(std::string_view text, const std::string& file,
                                                int first_line = 1);

std::string_view kind_of_rule(const SuppressionRule& rule);
std::string_view pattern_of_rule(const SuppressionRule& rule);
// The tool that reads rules of this kind. Those of `gpu` go to no runtime: sanrun applies them.
std::optional<Tool> tool_of_suppression_kind(std::string_view kind);

// The file for one tool's runtime; empty if no rule is for it.
std::string suppression_file_for(Tool tool, const std::vector<SuppressionRule>& rules);

// As the runtimes match: a substring with "*", "^" and "$", where each piece takes its first occurrence.
bool suppression_matches(std::string_view pattern, std::string_view subject);
// By its function, its file or its module.
bool suppression_matches_frame(std::string_view pattern, const Frame& frame);

// The first rule that hides a finding where no runtime would, or null. None knows `device-leak:`, and UBSan
// accepts rules for its check of builtins but ignores them. A `leak:` rule never matches.
const SuppressionRule* own_rule_for(const Finding& finding, const std::vector<SuppressionRule>& rules);

}  // namespace sanrun
