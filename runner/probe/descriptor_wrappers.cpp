// The calls with which a test could cut a runtime off from the report file that was opened for it.
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

#include "probe/next.hpp"
#include "probe/runtime.hpp"
#include "probe/settings.hpp"

namespace sanrun::probe {
namespace {

void before_losing(unsigned first, unsigned last) {
  if (!reports_use_descriptor_in(first, last) || !in_test_process()) return;
  const int saved_errno = errno;
  let_go_of_report_files();
  errno = saved_errno;
}

void before_losing(int fd) { before_losing(static_cast<unsigned>(fd), static_cast<unsigned>(fd)); }

void before_limiting(int resource) {
  if (resource == RLIMIT_FSIZE) before_losing(0, UINT_MAX);
}

// These may next be called where the loader cannot run: in a signal handler, or after a fork.
[[gnu::constructor]] void find_descriptor_calls() {
  next::close();
  next::dup2();
  next::dup3();
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int close(int fd) {
  before_losing(fd);
  return next::close()(fd);
}

int dup2(int from, int to) noexcept {
  before_losing(to);
  return next::dup2()(from, to);
}

int dup3(int from, int to, int flags) noexcept {
  before_losing(to);
  return next::dup3()(from, to, flags);
}

#if __GLIBC_PREREQ(2, 34)
int close_range(unsigned first, unsigned last, int flags) noexcept {
  before_losing(first, last);
  return next::close_range()(first, last, flags);
}

void closefrom(int first) noexcept {
  before_losing(first < 0 ? 0 : static_cast<unsigned>(first), UINT_MAX);
  next::closefrom()(first);
}
#endif

int setrlimit(int resource, const rlimit* limit) noexcept {
  before_limiting(resource);
  return next::setrlimit()(resource, limit);
}

int setrlimit64(int resource, const rlimit64* limit) noexcept {
  before_limiting(resource);
  return next::setrlimit()(resource, limit);
}
}
#pragma GCC visibility pop

}  // namespace sanrun::probe
