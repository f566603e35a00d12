#include "probe/moments.hpp"

#include <atomic>
#include <cerrno>

#include "probe/boundaries.hpp"
#include "probe/channel.hpp"
#include "probe/devices.hpp"
#include "probe/leak_check.hpp"
#include "probe/runtime.hpp"
#include "probe/settings.hpp"

namespace sanrun::probe {
namespace {

std::atomic<bool> is_in_main{false};
// A line that comes meanwhile, from a GPU's runtime or from another thread, counts for the next moment.
std::atomic<bool> is_busy{false};

}  // namespace

void on_moment(Moment moment) {
  if (moment == Moment::main_begins && is_set(setting::follow_lines)) {
    send(Kind::framework_runs);
    // No leak check is made between cases: a case may still hold its memory as its line is printed.
    mark_test_thread(nullptr);
    is_in_main = true;
  }
  if (!is_in_main || is_busy.exchange(true)) return;
  if (moment == Moment::main_returns || moment == Moment::exit) is_in_main = false;
  flush_output();
  // Another thread may be one that the wait would wait for.
  const bool has_fault = on_test_thread() && !wait_for_devices();
  hand_over_reports(Kind::report);
  if (has_fault && moment == Moment::line) {
    // No later case can work in a context that a fault has poisoned.
    send(Kind::dying);
    exit_now(1);
  }
  const char letter = static_cast<char>(moment);
  send(Kind::moment, {&letter, 1});
  begin_next_phase(true);
  is_busy = false;
}

bool cases_are_running() { return is_in_main; }

extern "C" [[gnu::visibility("default")]] void sanrun_probe_line_printed() {
  const int saved_errno = errno;
  if (is_in_main && in_test_process()) on_moment(Moment::line);
  errno = saved_errno;
}

}  // namespace sanrun::probe
