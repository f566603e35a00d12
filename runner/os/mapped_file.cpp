#include "os/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include "os/files.hpp"
#include "os/system_error.hpp"

namespace sanrun {

MappedFile::MappedFile(const std::filesystem::path& path) : size_(std::filesystem::file_size(path)) {
  if (size_ == 0) return;
  const Descriptor file(path, O_RDONLY);
  void* const start = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) throw_errno("cannot map " + path.string());
  start_.reset(static_cast<char*>(start), [size = size_](char* mapped) { ::munmap(mapped, size); });
}

}  // namespace sanrun
