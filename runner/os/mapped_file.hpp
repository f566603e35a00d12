// A whole file as read-only memory, so that only the pages looked at are read.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

namespace sanrun {

class MappedFile {
 public:
  // Throws std::system_error.
  explicit MappedFile(const std::filesystem::path& path);

  std::string_view bytes() const { return {start_.get(), size_}; }

 private:
  std::size_t size_;
  std::shared_ptr<char> start_;
};

}  // namespace sanrun
