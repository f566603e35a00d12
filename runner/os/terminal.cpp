#include "os/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>

#include "os/outlet.hpp"
#include "os/self.hpp"
#include "os/system_error.hpp"

namespace sanrun {

Terminal::Terminal() : outlet_(&Outlet::out()) {
  const Environment environment = inherited_environment();
  interactive_ = ::isatty(STDOUT_FILENO) == 1 && value_of(environment, "TERM") != "dumb";
  colour_ = interactive_ && !value_of(environment, "NO_COLOR");
  fail_writes_instead_of(SIGPIPE);
}

std::size_t Terminal::columns() {
  winsize size{};
  return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void Terminal::write(std::string_view text) { outlet_->write(text); }

}  // namespace sanrun
