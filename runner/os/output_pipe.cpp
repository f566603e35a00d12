#include "os/output_pipe.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/system_error.hpp"

namespace sanrun {

OutputPipe::OutputPipe(std::filesystem::path path) : path_(std::move(path)) {
  if (::mkfifo(path_.c_str(), 0600) != 0) throw_errno("cannot make the pipe " + path_.string());
  reader_ = Descriptor(path_, O_RDONLY | O_NONBLOCK);
  // Where this is refused, the child only waits more often.
  constexpr int pipe_size = 1 << 20;
  ::fcntl(reader_.get(), F_SETPIPE_SZ, pipe_size);
}

Descriptor OutputPipe::open_for_child() const { return {path_, O_WRONLY}; }

std::string_view OutputPipe::read_available(std::span<char> buffer) const {
  const auto count = TEMP_FAILURE_RETRY(::read(reader_.get(), buffer.data(), buffer.size()));
  return {buffer.data(), count > 0 ? static_cast<std::size_t>(count) : 0};
}

bool OutputPipe::has_writers() const {
  pollfd state{.fd = reader_.get(), .events = POLLIN, .revents = 0};
  ::poll(&state, 1, 0);
  return (static_cast<unsigned>(state.revents) & unsigned{POLLHUP}) == 0;
}

}  // namespace sanrun
