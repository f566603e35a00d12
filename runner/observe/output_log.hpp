// A process's output on disk. Of each stretch, such as one test's, it keeps the head and the tail.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "frameworks/byte_source.hpp"
#include "os/files.hpp"

namespace sanrun {

struct LogSpan {
  std::size_t begin = 0;
  std::size_t end = 0;
};

class OutputLog {
 public:
  OutputLog(const std::filesystem::path& path, std::size_t kept_per_stretch);

  void write(std::string_view bytes);
  LogSpan end_stretch();
  void flush();

  // At most about `limit` bytes: the head and the tail.
  std::string read(LogSpan span, std::size_t limit);
  // All that is kept. It must not outlive the log.
  ByteSource source();
  LogSpan whole() const { return {0, size_}; }
  bool has_cut() const { return has_cut_; }

 private:
  void append(std::string_view bytes);

  Descriptor file_;
  std::size_t kept_of_tail_;
  std::size_t kept_of_head_;
  std::string unwritten_;
  std::size_t size_ = 0;
  std::size_t stretch_begin_ = 0;
  std::string tail_;
  std::size_t bytes_cut_ = 0;
  bool has_cut_ = false;
};

}  // namespace sanrun
