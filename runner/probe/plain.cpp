#include "probe/plain.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>

namespace sanrun::probe {
namespace {

void* map(std::size_t size, int flags, int fd) {
  const long address = syscall(SYS_mmap, nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | flags, fd, 0L);
  return address == -1 ? nullptr : reinterpret_cast<void*>(address);
}

}  // namespace

Text& Text::operator<<(std::string_view part) {
  for (const char letter : first(part, bytes_.size() - 1 - size_)) bytes_[size_++] = letter;
  return *this;
}

Text& Text::operator<<(std::uint64_t number) {
  std::array<char, 20> digits{};
  std::size_t width = 1;
  for (std::uint64_t rest = number; rest >= 10; rest /= 10) ++width;
  write_digits(digits.data(), width, number, 10);
  return *this << std::string_view(digits.data(), width);
}

std::uint64_t leading_number(std::string_view text, unsigned base) {
  std::uint64_t number = 0;
  for (const char letter : text) {
    const std::size_t digit = hex_digits.find(letter);
    if (digit >= base) break;
    number = (number * base) + digit;
  }
  return number;
}

int open_file(const char* path, int flags) {
  return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0600));
}

int high_copy_of(int fd) {
  constexpr rlim_t high_descriptor = 700;
  rlimit limit{};
  syscall(SYS_prlimit64, 0, RLIMIT_NOFILE, nullptr, &limit);
  return static_cast<int>(
      syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, std::min(high_descriptor, limit.rlim_cur / 4 * 3)));
}

void close_file(int fd) { syscall(SYS_close, fd); }

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const long written = syscall(SYS_write, fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

bool exists(const char* path) { return syscall(SYS_faccessat, AT_FDCWD, path, F_OK) == 0; }

bool is_readable(const void* address) { return exists(static_cast<const char*>(address)) || errno != EFAULT; }

void* map_memory(std::size_t size) { return map(size, MAP_ANONYMOUS, -1); }

void unmap(const void* memory, std::size_t size) {
  if (memory != nullptr) syscall(SYS_munmap, memory, size);
}

std::string_view map_file(const char* path) {
  const int fd = open_file(path, O_RDONLY);
  if (fd < 0) return {};
  const long size = syscall(SYS_lseek, fd, 0L, SEEK_END);
  const void* bytes = size > 0 ? map(static_cast<std::size_t>(size), 0, fd) : nullptr;
  close_file(fd);
  if (bytes == nullptr) return {};
  return {static_cast<const char*>(bytes), static_cast<std::size_t>(size)};
}

int process_id() { return static_cast<int>(syscall(SYS_getpid)); }

int thread_id() { return static_cast<int>(syscall(SYS_gettid)); }

std::uint64_t milliseconds() {
  timespec now{};
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
  return static_cast<std::uint64_t>((now.tv_sec * 1000) + (now.tv_nsec / 1000000));
}

void sleep_milliseconds(long count) {
  const timespec pause{count / 1000, count % 1000 * 1000000};
  syscall(SYS_nanosleep, &pause, nullptr);
}

void exit_now(int code) {
  for (;;) syscall(SYS_exit_group, code);
}

void SpinLock::yield() { syscall(SYS_sched_yield); }

}  // namespace sanrun::probe
