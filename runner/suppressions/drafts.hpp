// Drafts the narrowest suppression rule for a finding, and says which findings a rule would hide.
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
  std::vector<const Finding*> also_hides;
};

// As the finding's tool would decide from its stacks.
bool rule_hides(const SuppressionRule& rule, const Finding& finding);

// Of the rules that hide `finding`, one that hides the fewest others of `all`. Nothing if its tool has none.
std::optional<RuleDraft> draft_rule(const Finding& finding, const std::vector<const Finding*>& all);

}  // namespace sanrun
