#include "probe/log_file.hpp"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>

#include "probe/boundaries.hpp"
#include "probe/channel.hpp"
#include "probe/leak_check.hpp"
#include "probe/settings.hpp"
#include "probe/test_frames.hpp"

namespace sanrun::probe {
namespace {

std::atomic<int> log_fd{-1};
std::atomic<const FILE*> log_stream{nullptr};
struct stat log_file{};
std::array<std::string_view, 8> marks;  // a Boundary, then its text
bool is_past_fatal_signal = false;

// Catch2 3 writes a character at a time.
std::array<char, max_payload> piece;
std::size_t piece_size = 0;

// The number may have been given to another file since.
bool is_still_the_log(int fd) {
  struct stat now{};
  return syscall(SYS_fstat, fd, &now) == 0 && now.st_ino == log_file.st_ino && now.st_dev == log_file.st_dev;
}

Boundary boundary_in(std::string_view text) {
  for (const std::string_view mark : marks) {
    if (!mark.empty() && holds(text, after(mark, 1))) return static_cast<Boundary>(mark.front());
  }
  return Boundary::none;
}

void hand_over_piece() {
  const std::string_view text(piece.data(), piece_size);
  piece_size = 0;
  const Boundary boundary = boundary_in(text);
  // The framework's signal handler goes on to end the test and the run, as if in order.
  is_past_fatal_signal = is_past_fatal_signal || boundary == Boundary::fatal;
  if (boundary == Boundary::program_start) mark_test_thread(nullptr);
  if (boundary == Boundary::test_start) note_stack_at_test_start();
  if (boundary == Boundary::test_end && !is_past_fatal_signal) raise_tests_frame(frame_around_test());
  on_event(is_past_fatal_signal ? Boundary::none : boundary, text);
}

}  // namespace

void on_file_opened(const char* path, FILE* stream) {
  if (stream == nullptr || path == nullptr || path != setting_value(setting::framework_file)) return;
  if (log_stream.exchange(stream) == nullptr) send(Kind::framework_runs);
  std::size_t count = 0;
  for_each_value(setting::log_mark, [&](std::string_view mark) {
    if (count < marks.size()) marks[count++] = mark;
  });
  if (count == 0 || syscall(SYS_fstat, fileno(stream), &log_file) != 0) return;
  load_unwinder();
  log_fd = fileno(stream);
}

bool captures_a_log() { return log_fd >= 0; }

bool is_log_stream(const FILE* stream) { return stream == log_stream.load(std::memory_order_relaxed); }

bool capture_if_logged(int fd, std::string_view bytes) {
  if (fd < 0 || fd != log_fd.load(std::memory_order_relaxed)) return false;
  if (piece_size == 0) {
    if (!is_still_the_log(fd)) return false;
    if (!in_test_process()) return true;
  }
  const int saved_errno = errno;
  for (const char byte : bytes) {
    piece[piece_size++] = byte;
    if (byte == '\n' || piece_size == piece.size()) hand_over_piece();
  }
  // A tag's line may end only after the test.
  if (piece_size > 0 && bytes.ends_with('>')) hand_over_piece();
  errno = saved_errno;
  return true;
}

}  // namespace sanrun::probe
