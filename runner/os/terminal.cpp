#include "os/terminal.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "os/self.hpp"

namespace sanrun {
namespace {

// Were stdout closed at the start, its number could by now belong to a file of ours, which closes on exec.
bool stdout_is_inherited() { return ::fcntl(STDOUT_FILENO, F_GETFD) == 0; }

// A handler, because the tests would inherit an ignored signal.
void survive_broken_pipes() {
  struct sigaction action{};
  action.sa_handler = [](int) {};
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGPIPE, &action, nullptr);
}

}  // namespace

Terminal::Terminal() : open_(stdout_is_inherited()) {
  const Environment environment = inherited_environment();
  interactive_ = open_ && ::isatty(STDOUT_FILENO) == 1 && value_of(environment, "TERM") != "dumb";
  colour_ = interactive_ && !value_of(environment, "NO_COLOR");
  survive_broken_pipes();
}

std::size_t Terminal::columns() {
  winsize size{};
  return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void Terminal::write(std::string_view text) {
  while (open_ && !text.empty()) {
    const auto written = TEMP_FAILURE_RETRY(::write(STDOUT_FILENO, text.data(), text.size()));
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd room{.fd = STDOUT_FILENO, .events = POLLOUT, .revents = 0};
      ::poll(&room, 1, -1);
    } else {
      open_ = false;
    }
  }
}

}  // namespace sanrun
