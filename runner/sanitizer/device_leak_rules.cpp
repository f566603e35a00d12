#include "sanitizer/device_leak_rules.hpp"

#include <algorithm>

#include "sanitizer/gpu_reports.hpp"
#include "sanitizer/suppression_file.hpp"
#include "sanitizer/suppression_lint.hpp"

namespace sanrun {
namespace {

bool matches_any_frame(std::string_view pattern, const Stack& stack) {
  return std::ranges::any_of(
      stack.frames, [pattern](const Frame& frame) { return suppression_matches_frame(pattern, frame); });
}

}  // namespace

const SuppressionRule* device_leak_rule_for(const Finding& finding,
                                            const std::vector<SuppressionRule>& rules) {
  if (finding.kind != device_leak_kind || finding.stacks.empty()) return nullptr;
  const auto found = std::ranges::find_if(rules, [&finding](const SuppressionRule& rule) {
    return kind_of_rule(rule) == device_leak_kind &&
           matches_any_frame(pattern_of_rule(rule), finding.stacks.front());
  });
  return found == rules.end() ? nullptr : &*found;
}

}  // namespace sanrun
