#include "probe/report_file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "probe/protocol.hpp"
#include "probe/runtime.hpp"
#include "probe/settings.hpp"

namespace sanrun::probe {
namespace {

bool is_touched(const struct stat& file) { return file.st_size > 0 || file.st_mtime != unwritten_time; }

// The runner takes an empty file for a report that could not be written.
void mark_reports_as_lost() {
  Text path = path_in_folder("lost.");
  close_file(open_file((path << static_cast<std::uint64_t>(process_id())).c_str(), O_WRONLY | O_CREAT));
}

}  // namespace

void ReportFile::start(std::string_view name, SetPath* set_path, SetDescriptor* set_descriptor) {
  set_path_ = set_path;
  set_descriptor_ = set_descriptor;
  prefix_ = path_in_folder(name);
  path_ << prefix_.view() << "." << static_cast<std::uint64_t>(process_id());
  reclaim();
}

bool ReportFile::is_written() {
  struct stat file{};
  if (own_ >= 0) {
    if (syscall(SYS_fstat, own_.load(), &file) == 0 && file.st_ino == inode_) return is_touched(file);
    // A bare system call has closed the descriptors, and the runtime has written to nowhere since.
    own_ = -1;
    mark_reports_as_lost();
    set_path_(prefix_.c_str());
    lent_ = -1;
  }
  return syscall(SYS_newfstatat, AT_FDCWD, path_.c_str(), &file, 0) == 0 && is_touched(file);
}

void ReportFile::open_in_advance() {
  // Under this limit a write would leave no mark on a file that is already open.
  rlimit largest_file{};
  if (syscall(SYS_prlimit64, 0, RLIMIT_FSIZE, nullptr, &largest_file) != 0 || largest_file.rlim_cur == 0)
    return;
  const int opened = open_file(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND);
  if (opened < 0) return;
  const std::array<timespec, 2> times{{{unwritten_time, 0}, {unwritten_time, 0}}};
  syscall(SYS_utimensat, opened, nullptr, times.data(), 0);
  struct stat file{};
  if (syscall(SYS_fstat, opened, &file) == 0 && !is_touched(file)) {
    inode_ = file.st_ino;
    own_ = high_copy_of(opened);
  }
  close_file(opened);
  if (own_ < 0) syscall(SYS_unlinkat, AT_FDCWD, path_.c_str(), 0);
}

void ReportFile::close_own() {
  lent_ = -1;
  if (const int own = own_.exchange(-1); own >= 0) close_file(own);
}

void ReportFile::reclaim() {
  if (set_path_ == nullptr || is_written()) return;
  set_path_(prefix_.c_str());
  if (own_ < 0 && set_descriptor_ != nullptr) open_in_advance();
  lent_ = own_ < 0 ? -1 : high_copy_of(own_);
  if (lent_ >= 0) set_descriptor_(reinterpret_cast<void*>(static_cast<std::intptr_t>(lent_)));
}

Text ReportFile::set_aside() {
  if (set_path_ == nullptr || !is_written()) return {};
  Text name = new_file_name();
  std::rename(path_.c_str(), path_in_folder(name.view()).c_str());
  close_own();
  reclaim();
  return name;
}

bool ReportFile::uses_descriptor_in(unsigned first, unsigned last) const {
  const auto is_among = [&](int fd) {
    return fd >= 0 && static_cast<unsigned>(fd) >= first && static_cast<unsigned>(fd) <= last;
  };
  return is_among(lent_.load(std::memory_order_relaxed)) || is_among(own_.load(std::memory_order_relaxed));
}

void ReportFile::let_go() {
  if (own_ >= 0) redirect(prefix_.c_str());
}

void ReportFile::redirect(const char* path) {
  if (set_path_ == nullptr) return;
  set_path_(path);
  close_own();
}

}  // namespace sanrun::probe
