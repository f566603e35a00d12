// Drafts suppression rules for a finding, and says which findings a rule would hide.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/finding.hpp"
#include "model/suppression.hpp"

namespace sanrun {

struct RuleDraft {
  SuppressionRule rule;
  std::string breadth;  // one sentence, if it covers more than a function of the library under test
};

// As the finding's tool would decide from its stacks.
bool rule_hides(const SuppressionRule& rule, const Finding& finding);

// The allocation wrapper that the rule matches in the finding's stack, or nothing.
std::optional<std::string> wrapper_matched(const SuppressionRule& rule, const Finding& finding);

// The rules that hide `finding`, likeliest to hide nothing else first.
std::vector<RuleDraft> rules_to_try(const Finding& finding);

}  // namespace sanrun
