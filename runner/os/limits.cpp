#include "os/limits.hpp"

#include <sys/resource.h>

#include <algorithm>

namespace sanrun {
namespace {

const rlimit& users_open_files_limit() {
  static const rlimit limit = [] {
    rlimit found{};
    ::getrlimit(RLIMIT_NOFILE, &found);
    return found;
  }();
  return limit;
}

}  // namespace

std::uint64_t address_space_limit() {
  rlimit all{RLIM_INFINITY, RLIM_INFINITY};
  rlimit data = all;
  ::getrlimit(RLIMIT_AS, &all);
  ::getrlimit(RLIMIT_DATA, &data);
  return std::min(all.rlim_cur, data.rlim_cur);
}

void raise_open_files_limit() {
  const rlimit raised{users_open_files_limit().rlim_max, users_open_files_limit().rlim_max};
  ::setrlimit(RLIMIT_NOFILE, &raised);
}

void restore_open_files_limit() { ::setrlimit(RLIMIT_NOFILE, &users_open_files_limit()); }

}  // namespace sanrun
