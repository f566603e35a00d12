#include "probe/channel.hpp"

#include <fcntl.h>
#include <stdio_ext.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>

#include "probe/plain.hpp"
#include "probe/settings.hpp"

namespace sanrun::probe {
namespace {

int channel = -1;
std::string_view token;

// Only a pipe has a size, so this tells whether a test has closed the descriptor or reused its number.
bool channel_is_open() { return syscall(SYS_fcntl, channel, F_GETPIPE_SZ) > 0; }

}  // namespace

bool open_channel() {
  token = setting_value(setting::token);
  channel = open_file((Text() << setting_value(setting::channel)).c_str(), O_WRONLY);
  const int moved = high_copy_of(channel);
  if (moved >= 0) {
    close_file(channel);
    channel = moved;
  }
  return channel >= 0;
}

void send(Kind kind, std::string_view payload) {
  if (!channel_is_open() && !open_channel()) return;
  payload = first(payload, max_payload);
  std::array<char, header_size - token_size> rest_of_header{static_cast<char>(kind)};
  write_digits(&rest_of_header[1], rest_of_header.size() - 1, payload.size(), 16);
  const std::array<iovec, 3> parts{{{const_cast<char*>(token.data()), token.size()},
                                    {rest_of_header.data(), rest_of_header.size()},
                                    {const_cast<char*>(payload.data()), payload.size()}}};
  while (syscall(SYS_writev, channel, parts.data(), parts.size()) < 0 && errno == EINTR) {
  }
}

void flush_output() {
  // Never waits: in a crash, another thread may hold the stream for good.
  if (__fpending(stdout) == 0 || ftrylockfile(stdout) != 0) return;
  fflush_unlocked(stdout);
  funlockfile(stdout);
}

}  // namespace sanrun::probe
