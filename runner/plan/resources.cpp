#include "plan/resources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "text/strings.hpp"

namespace sanrun {
namespace {

struct ResourceWish {
  std::size_t group;
  std::string_view type;
  std::size_t slots;
};

// Tries the emptiest resource first, and only one of those that are equally full.
bool place_wishes(std::span<const ResourceWish> wishes, const std::vector<Resource>& resources,
                  std::vector<std::size_t>& free_slots, ResourceShares& shares, std::size_t& steps_left) {
  if (wishes.empty()) return true;
  const ResourceWish& wish = wishes.front();
  std::map<std::size_t, std::size_t, std::greater<>> by_free_slots;
  for (std::size_t index = 0; index < resources.size(); ++index) {
    if (resources[index].type == wish.type && free_slots[index] >= wish.slots)
      by_free_slots.emplace(free_slots[index], index);
  }
  for (const auto& [slots, index] : by_free_slots) {
    if (steps_left == 0) return false;
    --steps_left;
    free_slots[index] -= wish.slots;
    shares.push_back({wish.group, index, wish.slots});
    if (place_wishes(wishes.subspan(1), resources, free_slots, shares, steps_left)) return true;
    shares.pop_back();
    free_slots[index] += wish.slots;
  }
  return false;
}

}  // namespace

ResourcePool::ResourcePool(std::vector<Resource> resources) : resources_(std::move(resources)) {
  for (const Resource& resource : resources_) free_slots_.push_back(resource.slots);
}

std::optional<ResourceShares> ResourcePool::choose(const Groups& groups) const {
  ResourceShares shares;
  if (resources_.empty() || groups.empty()) return shares;
  std::vector<ResourceWish> wishes;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const auto& [type, slots] : groups[group]) wishes.push_back({group, type, slots});
  }
  std::ranges::sort(wishes, {}, [](const ResourceWish& wish) { return std::pair(~wish.slots, wish.group); });
  std::vector<std::size_t> free_slots = free_slots_;
  std::size_t steps_left = 10'000;
  if (!place_wishes(wishes, resources_, free_slots, shares, steps_left)) return std::nullopt;
  return shares;
}

void ResourcePool::hold(const ResourceShares& shares) {
  for (const ResourceShare& share : shares) free_slots_[share.resource] -= share.slots;
}

void ResourcePool::release(const ResourceShares& shares) {
  for (const ResourceShare& share : shares) free_slots_[share.resource] += share.slots;
}

Environment ResourcePool::variables_for(const ResourceShares& shares) const {
  Environment variables;
  std::map<std::size_t, std::set<std::string>> types_by_group;
  for (const ResourceShare& share : shares) {
    const Resource& resource = resources_[share.resource];
    types_by_group[share.group].insert(resource.type);
    variables[fmt::format("CTEST_RESOURCE_GROUP_{}_{}", share.group, upper_case(resource.type))] =
        fmt::format("id:{},slots:{}", resource.id, share.slots);
  }
  for (const auto& [group, types] : types_by_group) {
    variables[fmt::format("CTEST_RESOURCE_GROUP_{}", group)] = join({types.begin(), types.end()}, ",");
  }
  if (!shares.empty()) variables["CTEST_RESOURCE_GROUP_COUNT"] = std::to_string(types_by_group.size());
  return variables;
}

}  // namespace sanrun
