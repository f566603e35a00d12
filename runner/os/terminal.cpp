#include "os/terminal.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>

#include "os/self.hpp"
#include "os/system_error.hpp"

namespace sanrun {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

constexpr std::size_t longest_backlog = std::size_t{16} << 20U;
constexpr milliseconds longest_write{250};

}  // namespace

MessageStream& MessageStream::out() {
  static MessageStream stream(STDOUT_FILENO);
  return stream;
}

MessageStream& MessageStream::error() {
  static MessageStream stream(STDERR_FILENO);
  return stream;
}

void MessageStream::write(std::string_view text) {
  if (backlog_.size() < longest_backlog) {
    backlog_ += text;
  } else if (!text.empty()) {
    has_dropped_ = true;
  }
  drain(is_behind_ ? milliseconds(0) : longest_write, longest_write);
  is_behind_ = !backlog_.empty();
}

void MessageStream::drain(milliseconds patience, milliseconds longest) {
  const auto deadline = steady_clock::now() + longest;
  std::string_view rest = backlog_;
  while (!rest.empty() && steady_clock::now() < deadline) {
    pollfd room{.fd = fd_, .events = POLLOUT, .revents = 0};
    if (TEMP_FAILURE_RETRY(::poll(&room, 1, static_cast<int>(patience.count()))) <= 0) break;
    // O_NONBLOCK would also change the stream for the shell. This much fits once there is any room.
    const auto written = ::write(fd_, rest.data(), std::min<std::size_t>(rest.size(), PIPE_BUF));
    if (written >= 0) {
      rest.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EAGAIN && errno != EINTR) {
      has_dropped_ = true;
      rest = {};
    }
  }
  backlog_.erase(0, backlog_.size() - rest.size());
}

void reserve_standard_streams() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

Terminal::Terminal() {
  const Environment environment = inherited_environment();
  interactive_ = ::isatty(STDOUT_FILENO) == 1 && value_of(environment, "TERM") != "dumb";
  colour_ = interactive_ && !value_of(environment, "NO_COLOR");
  fail_writes_instead_of(SIGPIPE);
}

std::size_t Terminal::columns() {
  winsize size{};
  return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace sanrun
