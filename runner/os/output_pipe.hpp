// A named pipe for a child's output. It is read when sanrun looks, not when the child writes, so that a
// talkative child causes no storm of wake-ups, and a process that is left holding it keeps nobody waiting.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "os/files.hpp"

namespace sanrun {

class OutputPipe {
 public:
  explicit OutputPipe(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  Descriptor open_for_child() const;
  // Never waits. The result is a view of `buffer`.
  std::string_view read_available(std::span<char> buffer) const;
  bool has_writers() const;

 private:
  std::filesystem::path path_;
  Descriptor reader_;
};

}  // namespace sanrun
