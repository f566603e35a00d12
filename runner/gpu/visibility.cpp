#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "gpu/device_readers.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

Advice explain_bad_item(std::string_view item, const std::vector<Device>& given,
                        const VisibilityLayer& layer) {
  const auto sharers = std::ranges::count(given, lower_case(trim(item)),
                                          [](const Device& device) { return lower_case(device.uuid); });
  if (sharers > 1 && !trim(item).empty()) {
    return {fmt::format("{} partitions share the id '{}'", sharers, item), "name them by index"};
  }
  const std::string range = given.size() == 1 ? "0" : fmt::format("0 to {}", given.size() - 1);
  if (!layer.follows.empty()) {
    return {fmt::format("it counts among the {} that {} leaves, where '{}' names none",
                        count_of(given.size(), "GPU"), layer.follows, item),
            "unset it, or use " + range};
  }
  return {fmt::format("'{}' names no GPU", item),
          "use " + range + (item == trim(item) ? "" : ", without spaces")};
}

}  // namespace

void apply_layer(FoundDevices& gpus, const VisibilityLayer& layer, const Environment& environment) {
  const auto found = environment.find(layer.variable);
  if (found == environment.end() || gpus.devices.empty()) return;
  const std::vector<Device> given = std::exchange(gpus.devices, {});
  if (trim(found->second).empty()) {
    gpus.why_none = {fmt::format("{} is set but empty, which hides every GPU", layer.variable), "unset it"};
    return;
  }
  std::optional<Advice> fault;
  for (std::string_view rest = found->second; !rest.empty() && !fault;) {
    const std::string_view item = take_until(rest, ',');
    const std::optional<Device> device = layer.resolve(item, given);
    if (!device) {
      fault = explain_bad_item(item, given, layer);
    } else if (std::ranges::count(gpus.devices, *device) == 0) {
      gpus.devices.push_back(*device);
    } else if (!layer.skips_repeats) {
      fault = {fmt::format("'{}' is a repeat, which ends the list", item), "remove it"};
    }
  }
  if (!fault) return;
  const std::size_t left = gpus.devices.size();
  fault->text = fmt::format("{}={} leaves {}: {}", layer.variable, found->second,
                            left == 0 ? "no GPU" : "only " + count_of(left, "GPU"), fault->text);
  (left == 0 ? gpus.why_none.emplace() : gpus.warnings.emplace_back()) = *fault;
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
