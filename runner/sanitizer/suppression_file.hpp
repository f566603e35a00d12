// Suppression files, read as their author meant them. The runtimes are stricter: a byte order mark stops
// them, and a trailing comment becomes part of the pattern.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/finding.hpp"
#include "model/suppression.hpp"

namespace sanrun {

// Rules of any tool, cleaned. Throws UsageError with the file and line of a bad one.
std::vector<SuppressionRule> parse_suppressions(std::string_view text, const std::string& file,
                                                int first_line = 1);

std::string_view kind_of_rule(const SuppressionRule& rule);
std::string_view pattern_of_rule(const SuppressionRule& rule);
// The tool that reads rules of this kind. Those of `gpu` go to no runtime: sanrun applies them.
std::optional<Tool> tool_of_suppression_kind(std::string_view kind);

// The file for one tool's runtime; empty if no rule is for it.
std::string suppression_file_for(Tool tool, const std::vector<SuppressionRule>& rules);

}  // namespace sanrun
