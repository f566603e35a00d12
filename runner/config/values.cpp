#include "config/values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <map>

#include "model/error.hpp"
#include "text/strings.hpp"
#include "text/suggestion.hpp"

namespace sanrun {

std::size_t parse_count(std::string_view text, std::string_view origin, std::size_t least, std::size_t most) {
  const auto count = parse_integer<std::size_t>(trim(text));
  if (!count || *count < least || *count > most) {
    throw UsageError(fmt::format("{} is '{}'; give a whole number from {} to {}", origin, text, least, most));
  }
  return *count;
}

double parse_seconds(std::string_view text, std::string_view origin) {
  static const std::map<std::string_view, double> units{{"", 1},   {"ms", 0.001}, {"s", 1},
                                                        {"m", 60}, {"min", 60},   {"h", 3600}};
  const std::string time = lower_case(trim(text));
  double number = 0;
  const auto [stop, error] = std::from_chars(time.data(), time.data() + time.size(), number);
  const auto unit = units.find(trim(stop));
  if (error != std::errc{} || unit == units.end() || !std::isfinite(number) || number <= 0) {
    throw UsageError(
        fmt::format("{} is '{}'; give a time above zero, such as 90, 90s, 10m or 2h", origin, text));
  }
  return number * unit->second;
}

std::string_view parse_choice(std::string_view text, std::string_view origin,
                              const std::vector<std::string_view>& choices) {
  for (const std::string_view choice : choices) {
    if (lower_case(trim(text)) == choice) return choice;
  }
  throw UsageError(fmt::format("{} is '{}'; give one of: {}", origin, text, fmt::join(choices, ", ")));
}

bool parse_toggle(std::string_view text, std::string_view origin) {
  const std::string_view choice = parse_choice(text, origin, {"on", "off", "true", "false", "1", "0"});
  return choice == "on" || choice == "true" || choice == "1";
}

Framework parse_framework(std::string_view text, std::string_view origin) {
  // That one takes more than its name.
  const auto framework = framework_named(lower_case(trim(text)));
  if (framework && framework != Framework::cases) return *framework;
  std::vector<std::string> names(framework_names.names.begin(), framework_names.names.end());
  std::erase(names, framework_names.name_of(Framework::cases));
  throw UsageError(fmt::format("{}: {}", origin, unknown_name("framework", text, names)));
}

std::optional<std::size_t> parse_gpu_count(std::string_view text, std::string_view origin) {
  const std::string_view count = text.substr(text.rfind('=') + 1);
  if (lower_case(trim(count)) == "all") return std::nullopt;
  return parse_count(count, origin, 1, most_gpus);
}

std::optional<std::size_t> parse_jobs_per_gpu(std::string_view text, std::string_view origin) {
  if (lower_case(trim(text)) == "auto") return std::nullopt;
  return parse_count(text, fmt::format("{}, unless it is 'auto',", origin), 1, most_gpus);
}

Requirements parse_requirements(const std::vector<std::string>& lists, std::string_view origin) {
  Requirements required;
  for (const std::string& list : lists) {
    for (const std::string_view item : split(list, ','))
      (parse_choice(item, origin, {"gpu", "asan"}) == "gpu" ? required.gpu : required.asan) = true;
  }
  return required;
}

}  // namespace sanrun
