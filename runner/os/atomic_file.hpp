// A file that appears whole or not at all, however large it is and whenever the writer dies.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "os/files.hpp"

namespace sanrun {

class AtomicFile {
 public:
  // Until commit(), the bytes are in a file whose name has this added.
  static constexpr std::string_view unfinished_suffix = ".partial";

  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  // Replaces bytes that were written before.
  void overwrite(std::size_t offset, std::string_view bytes);
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path unfinished_;
  Descriptor file_;
  std::string buffer_;
};

void write_file_atomically(const std::filesystem::path& path, std::string_view bytes);

}  // namespace sanrun
