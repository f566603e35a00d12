// Counts how often any process opens a file from here on. A descriptor that a child inherits does not count.
#pragma once

#include <cstddef>
#include <filesystem>

namespace sanrun {

class OpenCount {
 public:
  explicit OpenCount(const std::filesystem::path& file);
  ~OpenCount();
  OpenCount(const OpenCount&) = delete;
  OpenCount& operator=(const OpenCount&) = delete;

  // False if the system has no inotify watch to spare.
  bool works() const { return watch_ >= 0; }
  // Never waits.
  std::size_t so_far();

 private:
  int events_ = -1;
  int watch_ = -1;
  std::size_t opens_ = 0;
  std::size_t closes_ = 0;
};

}  // namespace sanrun
