#include "os/atomic_file.hpp"

#include <utility>

namespace sanrun {

AtomicFile::AtomicFile(std::filesystem::path path)
    : path_(std::move(path)),
      unfinished_(path_.string().append(unfinished_suffix)),
      file_(Descriptor::create(unfinished_)) {}

AtomicFile::~AtomicFile() {
  std::error_code already_committed;
  std::filesystem::remove(unfinished_, already_committed);
}

void AtomicFile::write(std::string_view bytes) {
  constexpr std::size_t block_size = 1U << 18U;
  buffer_ += bytes;
  if (buffer_.size() < block_size) return;
  file_.write_all(buffer_);
  buffer_.clear();
}

void AtomicFile::overwrite(std::size_t offset, std::string_view bytes) {
  file_.write_all(std::exchange(buffer_, {}));
  file_.write_at(offset, bytes);
}

void AtomicFile::commit() {
  file_.write_all(buffer_);
  file_ = Descriptor();
  std::filesystem::rename(unfinished_, path_);
}

void write_file_atomically(const std::filesystem::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace sanrun
