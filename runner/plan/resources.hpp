// The resources of a CTest resource specification, and who holds which slots of them.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/entry.hpp"
#include "model/environment.hpp"

namespace sanrun {

struct Resource {
  std::string type;
  std::string id;
  std::size_t slots = 1;
};

struct ResourceShare {
  std::size_t group = 0;
  std::size_t resource = 0;  // in the specification
  std::size_t slots = 0;
};
using ResourceShares = std::vector<ResourceShare>;

class ResourcePool {
 public:
  using Groups = std::vector<Constraints::ResourceGroup>;

  // With none, as under CTest, every group is granted and gets nothing.
  explicit ResourcePool(std::vector<Resource> resources = {});

  bool could_ever_grant(const Groups& groups) const {
    return ResourcePool(resources_).choose(groups).has_value();
  }
  // Nothing if they must wait.
  std::optional<ResourceShares> choose(const Groups& groups) const;
  void hold(const ResourceShares& shares);
  void release(const ResourceShares& shares);
  // CTEST_RESOURCE_GROUP_*.
  Environment variables_for(const ResourceShares& shares) const;

 private:
  std::vector<Resource> resources_;
  std::vector<std::size_t> free_slots_;
};

}  // namespace sanrun
