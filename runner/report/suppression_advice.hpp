// What sanrun suppress prints: drafts of rules, and the judgement of a file of them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "journal/results.hpp"

namespace sanrun {

// A suppression file, with a comment for each of `wanted`.
std::string drafted_rules(const Results& results, const std::vector<const FindingResult*>& wanted);

struct RuleComplaints {
  std::vector<std::string> lines;  // each starts with the file and line
  std::size_t rules = 0;
  bool has_malformed_line = false;
};

// Only with a run's `results` can a rule be found unused.
RuleComplaints check_rules(std::string_view text, const std::string& file, const Results* results);

}  // namespace sanrun
