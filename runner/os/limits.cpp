#include "os/limits.hpp"

#include <sys/resource.h>

#include <algorithm>

namespace sanrun {

std::uint64_t address_space_limit() {
  rlimit all{RLIM_INFINITY, RLIM_INFINITY};
  rlimit data = all;
  ::getrlimit(RLIMIT_AS, &all);
  ::getrlimit(RLIMIT_DATA, &data);
  return std::min(all.rlim_cur, data.rlim_cur);
}

}  // namespace sanrun
