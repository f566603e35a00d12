// Follows a program that prints one line after each of its cases. So a case is taken to begin where the one
// before it ends, and the line that ends it tells whether that was right.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frameworks/adapter.hpp"
#include "model/case_rules.hpp"
#include "text/regex.hpp"

namespace sanrun {

// One of the rules' expressions.
class CasePattern {
 public:
  explicit CasePattern(const std::string& pattern);
  std::optional<std::string_view> name_in(std::string_view line) const;

 private:
  std::optional<Regex> regex_;
};

// In the order in which they run. A name may come more than once.
using CaseOrder = std::vector<std::string>;

// `listed` must outlive the reader.
std::unique_ptr<EventReader> case_reader(const CaseRules& rules, const CaseOrder& listed,
                                         const std::vector<std::string_view>& selected);

}  // namespace sanrun
