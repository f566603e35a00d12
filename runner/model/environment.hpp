// A process's environment as a plain value.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace sanrun {

using Environment = std::map<std::string, std::string, std::less<>>;

// The variable's value, unless it is unset or empty: CI systems pass unused settings as empty ones.
inline std::optional<std::string> value_of(const Environment& environment, std::string_view name) {
  const auto found = environment.find(name);
  if (found == environment.end() || found->second.empty()) return std::nullopt;
  return found->second;
}

}  // namespace sanrun
