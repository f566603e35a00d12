#include "os/open_count.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace sanrun {

OpenCount::OpenCount(const std::filesystem::path& file) : events_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  constexpr auto mask = IN_OPEN | IN_CLOSE_WRITE;
  // The kernel merges equal events in a row. The folder's copy of each keeps them apart.
  if (events_ >= 0 && ::inotify_add_watch(events_, file.parent_path().c_str(), mask) >= 0)
    watch_ = ::inotify_add_watch(events_, file.c_str(), mask);
}

OpenCount::~OpenCount() {
  if (events_ >= 0) ::close(events_);
}

std::size_t OpenCount::so_far() {
  std::array<char, 4096> bytes{};
  for (ssize_t size = 0; works() && (size = ::read(events_, bytes.data(), bytes.size())) > 0;) {
    inotify_event event{};
    for (std::size_t at = 0; at < static_cast<std::size_t>(size); at += sizeof event + event.len) {
      std::memcpy(&event, &bytes[at], sizeof event);
      if (event.wd != watch_) continue;
      if ((event.mask & IN_OPEN) != 0) ++opens_;
      if ((event.mask & IN_CLOSE_WRITE) != 0) ++closes_;
    }
  }
  // Two opens at the very same moment can still be merged.
  return std::max(opens_, closes_);
}

}  // namespace sanrun
