#include "text/unique_names.hpp"

#include <fmt/core.h>

namespace sanrun {

std::string UniqueNames::take(const std::string& wanted) {
  std::string name = wanted;
  while (!last_numbers_.try_emplace(name, 1).second)
    name = fmt::format("{}#{}", wanted, ++last_numbers_[wanted]);
  return name;
}

}  // namespace sanrun
