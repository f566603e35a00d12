// Finds suppression rules that hide far more than their author meant, or nothing at all.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/suppression.hpp"

namespace sanrun {

std::string warning_about_rule(const SuppressionRule& rule, std::string_view text);

// Each returns a warning that names the rule, its file and its line.
std::optional<std::string> lint_rule(const SuppressionRule& rule);
// If it names an allocation wrapper, or is known to match this one.
std::optional<std::string> lint_rule_for_wrapper(const SuppressionRule& rule,
                                                 std::optional<std::string> wrapper = {});
// Rules match a frame's module too, so a word in a binary's path covers all of its code.
std::optional<std::string> lint_rule_for_binary(const SuppressionRule& rule, std::string_view binary_path);

}  // namespace sanrun
