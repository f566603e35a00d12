// Reading, writing and locking files. Failures are std::system_error, with the path in the message.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace sanrun {

// Owns a file descriptor, which children do not inherit.
class Descriptor {
 public:
  Descriptor() = default;
  Descriptor(const std::filesystem::path& path, int open_flags);
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  static Descriptor open(const std::filesystem::path& path);
  static Descriptor create(const std::filesystem::path& path);

  int get() const { return fd_; }
  std::size_t size() const;
  void write_all(std::string_view bytes) const;
  void write_at(std::size_t offset, std::string_view bytes) const;
  std::string read_at(std::size_t offset, std::size_t size) const;

 private:
  int fd_ = -1;
  std::string path_;
};

// Reads at most `limit` bytes, also from a pipe. To refuse a larger file, ask for one byte more than allowed.
std::string read_file(const std::filesystem::path& path, std::size_t limit);
void write_file(const std::filesystem::path& path, std::string_view bytes);
void append_to_file(const std::filesystem::path& path, std::string_view bytes);

// A private folder under the temporary directory, removed with all it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  // Leaves room for a socket's name, whose whole path the kernel caps. It may be a link.
  const std::filesystem::path& short_path();

 private:
  std::filesystem::path path_;
  std::filesystem::path link_;
};

// With all that it holds. False if something is left.
bool remove_folder(const std::filesystem::path& folder);

// Held while the descriptor lives; empty when another holds it. The lock leaves no file, and ends with its
// process however that ends.
std::optional<Descriptor> try_lock_folder(const std::filesystem::path& folder);

// Throws std::system_error unless files can be made in the folder.
void require_writable_folder(const std::filesystem::path& folder);

// A whole file as read-only memory, so that only the pages looked at are read.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);

  std::string_view bytes() const { return {start_.get(), size_}; }

 private:
  std::size_t size_;
  std::shared_ptr<char> start_;
};

}  // namespace sanrun
