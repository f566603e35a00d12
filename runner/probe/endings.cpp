#include "probe/endings.hpp"

#include <cxxabi.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "probe/boundaries.hpp"
#include "probe/channel.hpp"
#include "probe/children.hpp"
#include "probe/devices.hpp"
#include "probe/leak_check.hpp"
#include "probe/moments.hpp"
#include "probe/next.hpp"
#include "probe/runtime.hpp"
#include "probe/settings.hpp"
#include "probe/tags.hpp"

namespace sanrun::probe {
namespace {

std::atomic<bool> has_ended{false};
std::atomic<bool> has_ended_in_order{false};
SpinLock printing;
stack_t first_signal_stack;

// True for the first caller only: one ending can lead to another.
bool begin_ending() {
  if (!in_test_process() || has_ended.exchange(true)) return false;
  flush_output();
  hand_over_reports(Kind::report);
  return true;
}

void last_check() { check_leaks(tests_are_running() ? CheckKind::dying : CheckKind::final); }

void check_at_exit() {
  if (!begin_ending()) return;
  has_ended_in_order = !tests_are_running();
  if (!has_ended_in_order) send(Kind::dying);
  last_check();
}

void on_exit_handlers_done(void* /*unused*/) {
  on_runtime_finalised();
  on_immediate_exit();
}

// Before the first event no test is waiting for a check.
void last_check_in_a_crash() {
  if (current_phase() != 0) last_check();
}

void print_own_stack() {
  if (runtime().print_stack == nullptr) return;
  printing.lock();
  runtime().print_stack();
  hand_over_reports(Kind::stacks);
  printing.unlock();
}

void set_handler(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  next::sigaction()(signal, &action, nullptr);
}

void on_fatal_signal(int signal) {
  set_handler(signal, SIG_DFL);
  if (begin_ending()) {
    send(Kind::dying);
    print_own_stack();
    last_check_in_a_crash();
  }
  std::raise(signal);
}

// The runner asks the tests' thread first, and the others once that has said that it is dying.
void on_stack_request(int /*signal*/) {
  const int saved_errno = errno;
  if (!on_test_thread()) {
    print_own_stack();
  } else if (begin_ending()) {
    send(Kind::dying);
    print_own_stack();
    constexpr long time_for_other_threads_ms = 200;
    sleep_milliseconds(time_for_other_threads_ms);
    printing.lock();
    last_check_in_a_crash();
    send(Kind::parked);
    for (;;) sleep_milliseconds(1000);
  }
  errno = saved_errno;
}

}  // namespace

void watch_endings() {
  syscall(SYS_sigaltstack, nullptr, &first_signal_stack);
  for (const int signal : {SIGABRT, SIGILL, SIGTRAP, SIGSEGV, SIGBUS, SIGFPE}) {
    struct sigaction current{};
    next::sigaction()(signal, nullptr, &current);
    if (current.sa_handler == SIG_DFL) set_handler(signal, on_fatal_signal);
  }
  set_handler(stack_signal(), on_stack_request);
  // Registered with no library and before main, this runs after every destructor.
  abi::__cxa_atexit(on_exit_handlers_done, nullptr, nullptr);
  std::at_quick_exit(on_immediate_exit);
}

sighandler_t visible_handler(sighandler_t installed) {
  return installed == on_fatal_signal ? SIG_DFL : installed;
}

bool turns_away_handler(int signal, const struct sigaction& action) {
  const bool is_fatal = signal == SIGINT || signal == SIGILL || signal == SIGFPE || signal == SIGSEGV ||
                        signal == SIGTERM || signal == SIGABRT;
  if (!is_fatal || action.sa_flags != SA_ONSTACK || !is_set(setting::keep_signal_handlers)) return false;
  // They start with SIGINT, so any other handler with these flags is a test's own.
  static sighandler_t frameworks = nullptr;
  if (signal == SIGINT && frameworks == nullptr) frameworks = action.sa_handler;
  if (action.sa_handler != frameworks) return false;
  // The stack that they have just set up is too small for a report and a leak check.
  if (signal == SIGINT && thread_id() == process_id()) syscall(SYS_sigaltstack, &first_signal_stack, nullptr);
  return true;
}

void tell_exit_code(int code) {
  std::array<char, 3> digits{};
  write_digits(digits.data(), digits.size(), static_cast<unsigned char>(code), 10);
  send(Kind::exit_code, {digits.data(), digits.size()});
}

void on_orderly_exit(int code, Moment moment) {
  on_moment(moment);
  tell_exit_code(code);
  if (is_set(setting::one_test)) wait_for_devices();
}

void on_sanitizer_death() {
  if (!in_test_process()) {
    tag_leaks_of_forked_child();
  } else if (begin_ending()) {
    send(Kind::dying);
    last_check_in_a_crash();
  } else if (is_set(setting::one_test)) {
    hand_over_reports(Kind::report);
  }
}

void on_runtime_finalised() {
  if (in_test_process()) {
    check_at_exit();
  } else if (checks_leaks()) {
    runtime().check_leaks_and_die();
  }
}

void on_immediate_exit() {
  static std::atomic<bool> has_reported{false};
  check_at_exit();
  if (!in_test_process() || !has_ended_in_order || has_reported.exchange(true)) return;
  report_device_objects(CheckKind::final);
  // This does nothing if the runtime has made its check.
  if (is_set(setting::one_test) && is_set(setting::check_leaks) && runtime().check_leaks_and_die != nullptr)
    runtime().check_leaks_and_die();
}

}  // namespace sanrun::probe
