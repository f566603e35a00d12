// The message for a name that was probably mistyped.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sanrun {

// Only one that is close enough to be a slip.
std::optional<std::string> nearest_name(std::string_view name, const std::vector<std::string>& valid);

// "unknown key 'timout'; did you mean 'timeout'?". With no name close to it, a short list is given whole.
std::string unknown_name(std::string_view kind, std::string_view name, const std::vector<std::string>& valid);

}  // namespace sanrun
