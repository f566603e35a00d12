#include "os/folder_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "os/system_error.hpp"

namespace sanrun {

std::optional<Descriptor> try_lock_folder(const std::filesystem::path& folder) {
  Descriptor handle(folder, O_RDONLY | O_DIRECTORY);
  // Any other failure is a cluster file system without locks, which must not stop a run.
  if (::flock(handle.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return std::nullopt;
  return handle;
}

void require_writable_folder(const std::filesystem::path& folder) {
  if (::access(folder.c_str(), W_OK | X_OK) != 0) throw_errno("cannot write to " + folder.string());
}

}  // namespace sanrun
