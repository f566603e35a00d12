// Plain tools for code that runs inside a sanitized process without being sanitized itself. They allocate
// nothing and go around the runtimes' interceptors, which would misjudge the probe's memory.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace sanrun::probe {

// Text of a fixed capacity; what does not fit is dropped.
class Text {
 public:
  Text& operator<<(std::string_view part);
  Text& operator<<(std::uint64_t number);
  const char* c_str() const { return bytes_.data(); }
  std::string_view view() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, 1024> bytes_{};
  std::size_t size_ = 0;
};

// Not string_view::substr, which needs the C++ library for its exception.
inline std::string_view after(std::string_view text, std::size_t count) {
  text.remove_prefix(count < text.size() ? count : text.size());
  return text;
}
inline std::string_view first(std::string_view text, std::size_t count) {
  return {text.data(), count < text.size() ? count : text.size()};
}
inline bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline constexpr std::string_view hex_digits = "0123456789abcdef";

std::uint64_t leading_number(std::string_view text, unsigned base);
// Inline, so that each boundary divides by a constant.
inline void write_digits(char* place, std::size_t width, std::uint64_t number, unsigned base) {
  for (; width > 0; --width, number /= base) place[width - 1] = hex_digits[number % base];
}

int open_file(const char* path, int flags);
// Out of the way of tests that count on the lowest free descriptor. Negative if there is no room.
int high_copy_of(int fd);
void close_file(int fd);
bool write_all(int fd, std::string_view bytes);
bool exists(const char* path);
// The kernel says so, where trying would crash.
bool is_readable(const void* address);
// Zeroed memory that LeakSanitizer does not scan; null if there is none.
void* map_memory(std::size_t size);
void unmap(const void* memory, std::size_t size);
// A private, writable copy; empty if the file is.
std::string_view map_file(const char* path);

int process_id();
int thread_id();
std::uint64_t milliseconds();
void sleep_milliseconds(long count);
[[noreturn]] void exit_now(int code);

class SpinLock {
 public:
  void lock() {
    while (held_.exchange(true, std::memory_order_acquire)) yield();
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  static void yield();
  std::atomic<bool> held_{false};
};

}  // namespace sanrun::probe
