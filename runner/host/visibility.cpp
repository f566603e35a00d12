#include "host/visibility.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "text/strings.hpp"

namespace sanrun {
namespace {

std::string explain_bad_item(std::string_view item, const std::vector<Device>& given,
                             const VisibilityLayer& layer) {
  const auto sharers = std::ranges::count(given, lower_case(trim(item)),
                                          [](const Device& device) { return lower_case(device.uuid); });
  if (sharers > 1 && !trim(item).empty()) {
    return fmt::format("{} partitions share the id '{}'; name them by index", sharers, item);
  }
  const std::string range = given.size() == 1 ? "0" : fmt::format("0 to {}", given.size() - 1);
  if (!layer.follows.empty()) {
    return fmt::format("it counts among the {} that {} leaves, where '{}' names none; unset it, or use {}",
                       count_of(given.size(), "GPU"), layer.follows, item, range);
  }
  return fmt::format("'{}' names no GPU; use {}{}", item, range,
                     item == trim(item) ? "" : ", without spaces");
}

}  // namespace

void apply_layer(DeviceSurvey& survey, const VisibilityLayer& layer, const Environment& environment) {
  const auto found = environment.find(layer.variable);
  if (found == environment.end() || survey.devices.empty()) return;
  const std::vector<Device> given = std::exchange(survey.devices, {});
  if (trim(found->second).empty()) {
    survey.why_none = fmt::format("{} is set but empty, which hides every GPU; unset it", layer.variable);
    return;
  }
  std::string fault;
  for (std::string_view rest = found->second; !rest.empty() && fault.empty();) {
    const std::string_view item = take_until(rest, ',');
    const std::optional<Device> device = layer.resolve(item, given);
    if (!device) {
      fault = explain_bad_item(item, given, layer);
    } else if (std::ranges::count(survey.devices, *device) == 0) {
      survey.devices.push_back(*device);
    } else if (!layer.skips_repeats) {
      fault = fmt::format("'{}' is a repeat, which ends the list; remove it", item);
    }
  }
  if (fault.empty()) return;
  const std::size_t left = survey.devices.size();
  (left == 0 ? survey.why_none : survey.warnings.emplace_back()) =
      fmt::format("{}={} leaves {}: {}", layer.variable, found->second,
                  left == 0 ? "no GPU" : "only " + count_of(left, "GPU"), fault);
}

std::optional<Device> device_at(std::string_view item, const std::vector<Device>& given) {
  const auto position = parse_integer<std::size_t>(item);
  if (!position || *position >= given.size()) return std::nullopt;
  return given[*position];
}

std::optional<Device> device_with_uuid(std::string_view item, const std::vector<Device>& given) {
  const std::string prefix = lower_case(item);
  const auto matches = [&](const Device& device) { return lower_case(device.uuid).starts_with(prefix); };
  if (prefix.size() <= std::string_view("GPU-").size() || std::ranges::count_if(given, matches) != 1) {
    return std::nullopt;
  }
  return *std::ranges::find_if(given, matches);
}

}  // namespace sanrun
