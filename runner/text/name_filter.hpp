// Filters on test names in GoogleTest's grammar: "pos:pos-neg:neg", with the wildcards * and ?.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace sanrun {

bool glob_matches(std::string_view pattern, std::string_view text);

// The closest pattern for one name. The grammar has no escape, so its own characters become "?".
std::string pattern_for_name(std::string_view name);

class NameFilter {
 public:
  explicit NameFilter(std::string_view filter);
  bool selects(std::string_view name) const;

 private:
  struct Patterns {
    explicit Patterns(std::string_view list);
    bool match(std::string_view name) const;
    std::set<std::string, std::less<>> exact;
    std::vector<std::string> globs;
  };
  Patterns positive_;
  Patterns negative_;
};

}  // namespace sanrun
