#include "text/suggestion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>

#include "text/printable.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t longest_compared = 100;

std::size_t edit_distance(std::string_view first, std::string_view second) {
  std::vector<std::size_t> row(second.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : first) {
    std::size_t diagonal = row[0]++;
    for (std::size_t index = 1; index < row.size(); ++index) {
      const std::size_t replaced = diagonal + (letter == second[index - 1] ? 0 : 1);
      diagonal = std::exchange(row[index], std::min({replaced, row[index] + 1, row[index - 1] + 1}));
    }
  }
  return row.back();
}

std::pair<std::size_t, std::string> closest_to(std::string_view name, const std::vector<std::string>& valid) {
  const std::string typed = lower_case(name.substr(0, longest_compared));
  std::pair<std::size_t, std::string> closest(SIZE_MAX, "");
  for (const std::string& candidate : valid) {
    const std::size_t distance = edit_distance(typed, lower_case(candidate.substr(0, longest_compared)));
    if (distance < closest.first) closest = {distance, candidate};
  }
  return closest;
}

}  // namespace

std::optional<std::string> nearest_name(std::string_view name, const std::vector<std::string>& valid) {
  const auto [distance, closest] = closest_to(name, valid);
  return distance <= (name.size() + 1) / 3 ? std::optional(closest) : std::nullopt;
}

std::string unknown_name(std::string_view kind, std::string_view name,
                         const std::vector<std::string>& valid) {
  constexpr std::size_t most_listed = 16;
  std::string message = fmt::format("unknown {} '{}'", kind, name.substr(0, longest_compared));
  if (valid.size() > most_listed || nearest_name(name, valid)) {
    message += fmt::format("; did you mean '{}'?", closest_to(name, valid).second);
  } else if (!valid.empty()) {
    message += "; give one of: " + join(valid, ", ");
  }
  return printable_line(message);
}

}  // namespace sanrun
