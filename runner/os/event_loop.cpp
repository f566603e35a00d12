#include "os/event_loop.hpp"

// Containers can refuse pidfd_open, and SIGCHLD works everywhere.
#define BOOST_PROCESS_V2_DISABLE_PIDFD_OPEN 1
#define BOOST_PROCESS_USE_STD_FS 1

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// Boost 1.81 needs these two before Boost.Process.
#include <boost/optional.hpp>
#include <boost/type_traits.hpp>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/process/v2/process.hpp>
#include <boost/process/v2/stdio.hpp>
#include <csignal>
#include <system_error>

#include "os/files.hpp"
#include "os/guardian.hpp"
#include "os/self.hpp"

namespace sanrun {
namespace {

namespace asio = boost::asio;
namespace process = boost::process::v2;
using boost::system::error_code;

struct IsolatedStart {
  std::vector<const char*> variables;
  const char* folder = "";
  pid_t parent = ::getpid();
  const Guardian* guardian = &Guardian::get();

  template <typename Launcher>
  error_code on_setup(Launcher& launcher, const std::filesystem::path&, const char* const*&) {
    launcher.env = variables.data();
    return {};
  }

  template <typename Launcher>
  error_code on_exec_setup(Launcher&, const std::filesystem::path&, const char* const*&) {
    ::setpgid(0, 0);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) ::_exit(1);
    guardian->mark_this_process();
    restore_open_files_limit();
    std::signal(SIGPIPE, SIG_DFL);
    if (*folder != '\0' && ::chdir(folder) != 0) {
      std::perror(folder);
      ::_exit(127);
    }
    return {};
  }

  // After a failed exec Boost would run sanrun's exit handlers in the child. Old versions call the first
  // form only if the second is declared.
  template <typename Launcher>
  void on_exec_error(Launcher&, const std::filesystem::path&, const char* const*&, const error_code& error) {
    const std::string message = "cannot execute it: " + error.message() + "\n";
    ::_exit(::write(STDERR_FILENO, message.data(), message.size()) < 0 ? 126 : 127);
  }
  template <typename Launcher>
  void on_exec_error(Launcher& launcher, const error_code&, const std::filesystem::path& path,
                     const char* const*& words, const error_code& error) {
    on_exec_error(launcher, path, words, error);
  }
};

void close_on_exec(int fd) { ::fcntl(fd, F_SETFD, FD_CLOEXEC); }

// Boost's own error is no std::system_error, and its message is full of source locations.
template <typename Action>
auto with_standard_error(const std::string& what, Action action) {
  try {
    return action();
  } catch (const boost::system::system_error& error) {
    throw std::system_error(error.code().value(), std::generic_category(), what);
  }
}

}  // namespace

struct EventLoop::State {
  asio::io_context context{1};
  asio::signal_set stop_signals{context, SIGINT, SIGTERM};
  // Keeps Asio's handler in place, so that an end between a launch and the wait for it is not lost.
  asio::signal_set child_signals{context, SIGCHLD};
  int first_signal = 0;
  int signal_count = 0;

  void await_signal() {
    stop_signals.async_wait([this](const error_code& error, int signal) {
      if (error) return;
      if (signal_count++ == 0) first_signal = signal;
      await_signal();
    });
  }

  void await_child() {
    child_signals.async_wait([this](const error_code& error, int) {
      if (!error) await_child();
    });
  }
};

EventLoop::EventLoop() {
  raise_open_files_limit();
  state_ = with_standard_error("cannot wait for processes", [] { return std::make_unique<State>(); });
  // Under nohup a hang-up stays ignored.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) state_->stop_signals.add(SIGHUP);
  state_->await_signal();
  state_->await_child();
}

EventLoop::~EventLoop() = default;

void EventLoop::wait(std::chrono::milliseconds longest) {
  state_->context.run_one_for(longest);
  state_->context.poll();
}

int EventLoop::first_signal() const { return state_->first_signal; }
int EventLoop::signal_count() const { return state_->signal_count; }

Child::Child(EventLoop& loop, const std::vector<std::string>& words, const Environment& environment,
             Streams streams, const std::filesystem::path& folder) {
  std::vector<std::string> variables;
  for (const auto& [name, value] : environment) variables.push_back((name + "=").append(value));
  IsolatedStart start{.folder = folder.c_str()};
  for (const std::string& variable : variables) start.variables.push_back(variable.c_str());
  start.variables.push_back(nullptr);

  const Descriptor no_input("/dev/null", O_RDONLY);
  with_standard_error("cannot start " + words.front(), [&] {
    process::process started(loop.state_->context.get_executor(), words.front(),
                             std::vector<std::string>(words.begin() + 1, words.end()),
                             process::process_stdio{no_input.get(), streams.output, streams.errors}, start);
    id_ = started.id();
    // Boost's own wait cannot tell a signal from an exit code, and its destructor would kill by a stale id.
    started.detach();
  });
}

Child::~Child() {
  if (!ending()) ::kill(-id_, SIGKILL);
}

std::optional<Ending> Child::ending() {
  int status = 0;
  rusage usage{};
  if (!ending_ && ::wait4(id_, &status, WNOHANG, &usage) == id_) {
    peak_memory_bytes_ = static_cast<std::uint64_t>(usage.ru_maxrss) << 10U;
    ending_ = WIFSIGNALED(status) ? Ending(Signalled{WTERMSIG(status)}) : Ending(Exited{WEXITSTATUS(status)});
  }
  return ending_;
}

struct LoopbackListener::State {
  explicit State(asio::io_context& context)
      : acceptor(context, {asio::ip::address_v4::loopback(), 0}), socket(context) {}
  asio::ip::tcp::acceptor acceptor;
  asio::ip::tcp::socket socket;
  std::map<std::size_t, asio::ip::tcp::socket> later_sockets;
  std::size_t later_connections = 0;
};

LoopbackListener::LoopbackListener(EventLoop& loop)
    : state_(with_standard_error("cannot listen on 127.0.0.1",
                                 [&] { return std::make_unique<State>(loop.state_->context); })) {
  state_->acceptor.non_blocking(true);
  close_on_exec(state_->acceptor.native_handle());
}

LoopbackListener::~LoopbackListener() = default;

std::uint16_t LoopbackListener::port() const { return state_->acceptor.local_endpoint().port(); }

std::string LoopbackListener::read_available() {
  error_code error;
  if (!state_->socket.is_open()) {
    if (state_->acceptor.accept(state_->socket, error)) return {};
    close_on_exec(state_->socket.native_handle());
  }
  std::string bytes(state_->socket.available(error), '\0');
  if (!bytes.empty()) bytes.resize(state_->socket.read_some(asio::buffer(bytes), error));
  return bytes;
}

std::map<std::size_t, std::string> LoopbackListener::read_later_connections() {
  std::map<std::size_t, std::string> available;
  if (!state_->socket.is_open()) return available;
  for (error_code error; !error;) {
    asio::ip::tcp::socket socket = state_->acceptor.accept(error);
    if (error || socket.non_blocking(true, error)) continue;
    close_on_exec(socket.native_handle());
    state_->later_sockets.emplace(state_->later_connections++, std::move(socket));
  }
  std::array<char, std::size_t{16} << 10U> buffer{};
  for (auto later = state_->later_sockets.begin(); later != state_->later_sockets.end();) {
    error_code error;
    const std::size_t size = later->second.read_some(asio::buffer(buffer), error);
    if (size > 0) available[later->first].assign(buffer.data(), size);
    later =
        error && error != asio::error::would_block ? state_->later_sockets.erase(later) : std::next(later);
  }
  return available;
}

}  // namespace sanrun
