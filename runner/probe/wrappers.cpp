// The probe's entry points: its constructor, and the libc functions in front of which it stands.
// Each wrapper only looks, and passes the call on, but for the framework's own events and handlers.
#include <netinet/in.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <span>

#include "probe/boundaries.hpp"
#include "probe/channel.hpp"
#include "probe/children.hpp"
#include "probe/endings.hpp"
#include "probe/googletest.hpp"
#include "probe/leak_check.hpp"
#include "probe/log_file.hpp"
#include "probe/moments.hpp"
#include "probe/next.hpp"
#include "probe/runtime.hpp"
#include "probe/settings.hpp"
#include "probe/symbols.hpp"
#include "probe/variables.hpp"

namespace sanrun::probe {
namespace {

bool awake = false;  // also in forked children
Main* real_main = nullptr;
std::atomic<int> stream{-1};
std::atomic<bool> awaits_message{false};
std::atomic<bool> has_named_segv_handler{false};

// The test must see errno as if the probe were not there.
template <typename Look>
void look(Look at_call) {
  if (!awake) return;
  const int saved_errno = errno;
  if (in_test_process()) at_call();
  errno = saved_errno;
}

bool is_stream_address(const sockaddr* address) {
  if (address == nullptr || address->sa_family != AF_INET) return false;
  const auto* internet = reinterpret_cast<const sockaddr_in*>(address);
  return internet->sin_port == htons(stream_port) && internet->sin_addr.s_addr == htonl(INADDR_LOOPBACK);
}

void on_handler(int signal, sighandler_t handler) {
  if (signal != SIGSEGV || handler == SIG_DFL) return;
  look([] {
    if (!has_named_segv_handler.exchange(true)) send(Kind::own_segv_handler);
  });
}

bool is_put_back(int signal, const struct sigaction& action) {
  struct sigaction current{};
  return signal == SIGSEGV && next::sigaction()(signal, nullptr, &current) == 0 &&
         current.sa_handler == action.sa_handler;
}

int watched_main(int count, char** words, char** variables) {
  look([] { on_moment(Moment::main_begins); });
  const int code = real_main(count, words, variables);
  if (checks_leaks()) sweep_fake_stack();
  look([&] { on_orderly_exit(code, Moment::main_returns); });
  return code;
}

[[gnu::constructor]] void wake() {
  // These may next be called where the loader cannot run: in a signal handler, or on a tiny stack.
  next::write();
  next::writev();
  next::fwrite();
  next::execv();
  next::execve();
  next::exit();
  next::sigaction();
  next::signal();
  if (!load_settings() || !open_channel()) return;

  install_child_variables();
  find_runtime(on_sanitizer_death);
  find_googletest();
  free_look_up_errors();
  const bool has_leak_checks = start_leak_checks();
  follow_forks();
  watch_endings();
  awake = true;
  Text hello;
  hello << (has_leak_checks ? "1" : "0") << (can_tell_skips() ? "1" : "0")
        << (can_narrow_selection() ? "1" : "0") << static_cast<std::uint64_t>(process_id());
  send(Kind::hello, hello.view());
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int connect(int fd, const sockaddr* address, socklen_t size) {
  if (!awake || stream != -1 || !is_stream_address(address)) return next::connect()(fd, address, size);
  stream = fd;
  return 0;
}

ssize_t write(int fd, const void* bytes, size_t size) {
  if (capture_if_logged(fd, {static_cast<const char*>(bytes), size})) return static_cast<ssize_t>(size);
  if (fd < 0 || fd != stream.load(std::memory_order_relaxed)) return next::write()(fd, bytes, size);
  // A test may have closed the stream, and something else have its number now.
  const std::string_view line(static_cast<const char*>(bytes), size);
  if (!awaits_message && !line.starts_with("event=Test") &&
      !line.starts_with("gtest_streaming_protocol_version=")) {
    return next::write()(fd, bytes, size);
  }
  // GoogleTest 1.6 ends such a line in a second write.
  awaits_message = line.ends_with("&message=");
  look([&] { on_gtest_event(line); });
  if (line.starts_with("event=TestProgramEnd")) stream = -2;
  return static_cast<ssize_t>(size);
}

ssize_t writev(int fd, const iovec* parts, int count) {
  if (count <= 0 || !capture_if_logged(fd, {})) return next::writev()(fd, parts, count);
  ssize_t size = 0;
  for (const iovec& part : std::span(parts, static_cast<std::size_t>(count)))
    size += write(fd, part.iov_base, part.iov_len);
  return size;
}

// The file streams of libc++ end here.
size_t fwrite(const void* items, size_t size, size_t count, FILE* file) {
  if (is_log_stream(file) && capture_if_logged(fileno(file), {static_cast<const char*>(items), size * count}))
    return count;
  return next::fwrite()(items, size, count, file);
}

FILE* fopen(const char* path, const char* mode) {
  FILE* const file = next::fopen()(path, mode);
  look([&] { on_file_opened(path, file); });
  return file;
}

FILE* fopen64(const char* path, const char* mode) {
  FILE* const file = next::fopen64()(path, mode);
  look([&] { on_file_opened(path, file); });
  return file;
}

char* getenv(const char* name) noexcept {
  if (awake && std::string_view(name) == "GTEST_SHARD_STATUS_FILE") {
    const void* frame = __builtin_frame_address(0);
    look([&] {
      if (setting_value(setting::framework_file).empty()) send(Kind::framework_runs);
      if (stream >= 0) on_selection(frame);
      leave_out_large_listing_file();
    });
  }
  if (char* const value = sharding_variable(name)) return value;
  return next::getenv()(name);
}

int regcomp(regex_t* compiled, const char* pattern, int flags) {
  look([&] {
    if (on_test_thread()) on_pattern_compiled(pattern);
  });
  return next::regcomp()(compiled, pattern, flags);
}

int pipe(int ends[2]) noexcept {
  look(on_pipe);
  return next::pipe()(ends);
}

int mkstemp(char* path) {
  look([&] { on_temporary_file(path); });
  return next::mkstemp()(path);
}

int mkstemp64(char* path) { return mkstemp(path); }

int remove(const char* path) noexcept {
  look([&] { on_file_removal(path); });
  return next::remove()(path);
}

int execv(const char* path, char* const arguments[]) noexcept {
  if (awake) prepare_exec(const_cast<char**>(arguments));
  return next::execv()(path, arguments);
}

// GoogleTest 1.10 and older call this one, with the process's own environment.
int execve(const char* path, char* const arguments[], char* const variables[]) noexcept {
  if (awake) prepare_exec(const_cast<char**>(arguments));
  return next::execve()(path, arguments, variables);
}

int sigaction(int number, const struct sigaction* action, struct sigaction* old) noexcept {
  // What they later put back must be the real handler.
  if (awake && action != nullptr && turns_away_handler(number, *action))
    return next::sigaction()(number, nullptr, old);
  if (action != nullptr && !is_put_back(number, *action)) on_handler(number, action->sa_handler);
  const int result = next::sigaction()(number, action, old);
  if (result == 0 && old != nullptr) old->sa_handler = visible_handler(old->sa_handler);
  return result;
}

sighandler_t signal(int number, sighandler_t handler) noexcept {
  on_handler(number, handler);
  return visible_handler(next::signal()(number, handler));
}

// A shared runtime checks for leaks as it is finalised, which is before libraries that do not need it are.
void __cxa_finalize(void* library) {
  next::cxa_finalize()(library);
  if (awake && checks_leaks() && is_in_shared_runtime(library)) on_runtime_finalised();
}

int __libc_start_main(Main* main, int count, char** words, void* init, void* fini, void* loader_fini,
                      void* stack_end) {
  real_main = main;
  const bool watches = awake && (!is_set(setting::one_test) || is_set(setting::wait_for_devices));
  return next::libc_start_main()(watches ? watched_main : main, count, words, init, fini, loader_fini,
                                 stack_end);
}

void exit(int code) noexcept {
  look([&] { on_orderly_exit(code, Moment::exit); });
  next::exit()(code);
  __builtin_unreachable();
}

void _exit(int code) {
  look([&] {
    on_moment(Moment::exit);
    tell_exit_code(code);
    on_immediate_exit();
  });
  exit_now(code);
}

void _Exit(int code) noexcept { _exit(code); }
}
#pragma GCC visibility pop

}  // namespace sanrun::probe
