// A suppression rule, and how often a tool said that it used one.
#pragma once

#include <cstdint>
#include <string>

namespace sanrun {

struct SuppressionRule {
  std::string rule;  // cleaned: "leak:libhsa-runtime64"
  std::string file;
  int line = 0;
  bool counted = false;  // its tool reports hits; ASan and UBSan do not
  bool shipped = false;  // from one of sanrun's own sets, where an unused rule is no news
  bool operator==(const SuppressionRule&) const = default;
};

struct SuppressionHit {
  std::string rule;  // with its kind, as in SuppressionRule
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  bool operator==(const SuppressionHit&) const = default;
};

}  // namespace sanrun
