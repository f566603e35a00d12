#include "os/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "os/guardian.hpp"
#include "os/system_error.hpp"

namespace sanrun {

Descriptor::Descriptor(const std::filesystem::path& path, int open_flags)
    : fd_(::open(path.c_str(), open_flags | O_CLOEXEC, 0666)), path_(path) {
  if (fd_ < 0) throw_errno("cannot open " + path_);
}

Descriptor::Descriptor(Descriptor&& other) noexcept
    : fd_(std::exchange(other.fd_, -1)), path_(std::move(other.path_)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(fd_, other.fd_);
  std::swap(path_, other.path_);
  return *this;
}

Descriptor::~Descriptor() {
  if (fd_ >= 0) ::close(fd_);
}

Descriptor Descriptor::open(const std::filesystem::path& path) { return {path, O_RDONLY}; }

Descriptor Descriptor::create(const std::filesystem::path& path) {
  return {path, O_RDWR | O_CREAT | O_TRUNC};
}

std::size_t Descriptor::size() const {
  struct stat status{};
  if (::fstat(fd_, &status) != 0) throw_errno("cannot read " + path_);
  return static_cast<std::size_t>(status.st_size);
}

void Descriptor::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const auto written = TEMP_FAILURE_RETRY(::write(fd_, bytes.data(), bytes.size()));
    if (written < 0) throw_errno("cannot write " + path_);
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void Descriptor::write_at(std::size_t offset, std::string_view bytes) const {
  const auto written =
      TEMP_FAILURE_RETRY(::pwrite(fd_, bytes.data(), bytes.size(), static_cast<off_t>(offset)));
  if (written < 0) throw_errno("cannot write " + path_);
  const auto count = static_cast<std::size_t>(written);
  if (count < bytes.size()) write_at(offset + count, bytes.substr(count));
}

std::string Descriptor::read_at(std::size_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  const auto count = TEMP_FAILURE_RETRY(::pread(fd_, bytes.data(), size, static_cast<off_t>(offset)));
  if (count < 0) throw_errno("cannot read " + path_);
  bytes.resize(static_cast<std::size_t>(count));
  return bytes;
}

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  const Descriptor file(path, O_RDONLY);
  std::string bytes;
  std::array<char, 65536> block{};
  while (bytes.size() < limit) {
    const std::size_t wanted = std::min(block.size(), limit - bytes.size());
    const auto count = TEMP_FAILURE_RETRY(::read(file.get(), block.data(), wanted));
    if (count < 0) throw_errno("cannot read " + path.string());
    if (count == 0) break;
    bytes.append(block.data(), static_cast<std::size_t>(count));
  }
  return bytes;
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  Descriptor::create(path).write_all(bytes);
}

void append_to_file(const std::filesystem::path& path, std::string_view bytes) {
  Descriptor(path, O_WRONLY | O_CREAT | O_APPEND).write_all(bytes);
}

ScratchFolder::ScratchFolder() {
  std::string name = Guardian::get().scratch_prefix().string() + "XXXXXX";
  if (::mkdtemp(name.data()) == nullptr)
    throw_errno("cannot make " + name + "; set TMPDIR to a writable folder");
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!link_.empty()) std::filesystem::remove(link_, ignored);
  remove_folder(path_);
}

const std::filesystem::path& ScratchFolder::short_path() {
  constexpr std::size_t longest = 48;
  if (link_.empty() && path_.native().size() > longest) {
    const std::filesystem::path link = Guardian::folder_for_links() / path_.filename();
    std::error_code error;
    std::filesystem::create_directory_symlink(path_, link, error);
    if (!error) link_ = link;
  }
  return link_.empty() ? path_ : link_;
}

bool remove_folder(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::remove_all(folder, error);
  if (!error) return true;
  // A test may have locked a folder.
  fs::permissions(folder, fs::perms::owner_all, fs::perm_options::add, error);
  for (fs::recursive_directory_iterator next(folder, error); !error && next != fs::end(next);
       next.increment(error)) {
    if (fs::is_directory(next->symlink_status(error)))
      fs::permissions(*next, fs::perms::owner_all, fs::perm_options::add, error);
  }
  fs::remove_all(folder, error);
  return !error;
}

std::optional<Descriptor> try_lock_folder(const std::filesystem::path& folder) {
  Descriptor handle(folder, O_RDONLY | O_DIRECTORY);
  // Any other failure is a cluster file system without locks, which must not stop a run.
  if (::flock(handle.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return std::nullopt;
  return handle;
}

void require_writable_folder(const std::filesystem::path& folder) {
  if (::access(folder.c_str(), W_OK | X_OK) != 0) throw_errno("cannot write to " + folder.string());
}

MappedFile::MappedFile(const std::filesystem::path& path) : size_(std::filesystem::file_size(path)) {
  if (size_ == 0) return;
  const Descriptor file(path, O_RDONLY);
  void* const start = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) throw_errno("cannot map " + path.string());
  start_.reset(static_cast<char*>(start), [size = size_](char* mapped) { ::munmap(mapped, size); });
}

}  // namespace sanrun
