// How a program with no known framework lists, selects and reports its cases, as a suite says it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sanrun {

struct CaseRules {
  static constexpr std::string_view placeholder = "{}";

  std::vector<std::string> list_arguments;
  std::vector<std::string> select_arguments;  // they hold the placeholder
  std::string separator;                      // between names; without one, those arguments repeat
  // Regular expressions for a line, whose first group is the case's name. An empty one matches no line.
  std::string listed;
  std::string passed;
  std::string failed;
  std::string skipped;
  bool operator==(const CaseRules&) const = default;
};

}  // namespace sanrun
