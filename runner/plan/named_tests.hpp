// What --test selects: tests by their name, their id or their binary's name, as sanrun prints them.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "plan/shards.hpp"

namespace sanrun {

class NamedTests {
 public:
  // A pattern that is exactly some test's is no glob, whatever characters it holds.
  NamedTests(const std::vector<std::string>& patterns, const std::vector<ListedEntry>& listed);

  bool selects(std::string_view binary, std::string_view test) const;
  // Throws UsageError, with the likely cause, for a pattern that matches nothing.
  void require_a_match_for_each(const std::vector<ListedEntry>& listed) const;

 private:
  std::set<std::string, std::less<>> exact_;
  std::vector<std::string> globs_;
};

// The binaries that the patterns name, if each names one. The others then need not be listed.
std::optional<std::vector<std::string>> binaries_named_by(const std::vector<std::string>& patterns,
                                                          const std::vector<std::string>& binaries);

// For a --filter that selects nothing: the habit from another syntax that it shows, if any.
std::optional<std::string> likely_slip_in_filter(std::string_view filter);

}  // namespace sanrun
