// Hands out each name once: a second "gemm-test" becomes "gemm-test#2".
#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>

namespace sanrun {

class UniqueNames {
 public:
  std::string take(const std::string& wanted);

 private:
  std::unordered_map<std::string, std::size_t> last_numbers_;  // of every name that is taken
};

}  // namespace sanrun
