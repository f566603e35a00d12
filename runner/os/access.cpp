#include "os/access.hpp"

#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "os/files.hpp"
#include "text/strings.hpp"

namespace sanrun {

std::error_code read_write_error(const std::filesystem::path& path) {
  return {::access(path.c_str(), R_OK | W_OK) == 0 ? 0 : errno, std::generic_category()};
}

std::string owning_group(const std::filesystem::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return {};
  const group* const entry = ::getgrgid(status.st_gid);
  return entry != nullptr ? entry->gr_name : std::to_string(status.st_gid);
}

std::optional<std::string> kernel_text(const std::filesystem::path& path) {
  try {
    return std::string(trim(read_file(path, 65536)));
  } catch (const std::system_error&) {
    return std::nullopt;
  }
}

}  // namespace sanrun
