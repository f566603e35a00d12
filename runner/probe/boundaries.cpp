#include "probe/boundaries.hpp"

#include <atomic>

#include "probe/channel.hpp"
#include "probe/children.hpp"
#include "probe/devices.hpp"
#include "probe/googletest.hpp"
#include "probe/leak_check.hpp"
#include "probe/moments.hpp"
#include "probe/runtime.hpp"
#include "probe/selection.hpp"
#include "probe/settings.hpp"
#include "probe/tags.hpp"
#include "probe/variables.hpp"

namespace sanrun::probe {
namespace {

std::atomic<bool> running{false};
bool selected = false;
bool in_a_test = false;
bool has_unchecked_test = false;
bool should_retire = false;
bool checks_test_ends = false;

void send_event(Kind kind, std::string_view line) {
  const bool is_cut = line.size() > max_event_size;
  for (line = first(line, max_event_size); !line.empty(); line = after(line, max_payload)) {
    send(kind, line);
    kind = Kind::event;
  }
  if (is_cut) send(Kind::event, "\n");
}

void check_at_boundary() {
  if (!has_unchecked_test) return;
  has_unchecked_test = checks_test_ends;
  check_leaks(CheckKind::boundary);
}

[[noreturn]] void end_in_failed_set_up() {
  hand_over_reports(Kind::report);
  check_at_boundary();
  exit_now(1);
}

// The check waits until here because the messages about a test's end are allocated in that test.
void before_test() {
  if (should_retire) {
    check_at_boundary();
    send(Kind::retired);
    exit_now(0);
  }
  if (boundary_check_is_due()) check_at_boundary();
}

// With a check on both sides of a test, no set-up or tear-down can have dropped what leaked in between.
void check_at_test_end() {
  if (checks_test_ends && boundary_check_is_due()) check_leaks(CheckKind::test_end);
}

Boundary boundary_in_gtest_event(std::string_view line) {
  if (line.starts_with("event=TestStart&")) return Boundary::test_start;
  if (line.starts_with("event=TestEnd&")) return Boundary::test_end;
  if (line.starts_with("event=TestCaseStart")) return Boundary::suite_start;
  if (line.starts_with("event=TestCaseEnd")) return Boundary::suite_end;
  if (line.starts_with("event=TestProgramStart")) return Boundary::program_start;
  if (line.starts_with("event=TestProgramEnd")) return Boundary::program_end;
  return line.starts_with("event=TestIteration") ? Boundary::other : Boundary::none;
}

}  // namespace

void on_selection(const void* frame) {
  if (selected) return;
  selected = true;
  mark_test_thread(frame);
  put_filter_in_place();
  begin_sharding();
}

void on_gtest_event(std::string_view line) {
  const Boundary boundary = boundary_in_gtest_event(line);
  if (boundary == Boundary::program_start) {
    shorten_filter();
    end_sharding();
  }
  if (boundary == Boundary::test_end && !holds(line, "&passed=1")) tell_whether_skipped();
  on_event(boundary, line);
  if (boundary == Boundary::test_end) narrow_selection_if_asked();
}

void on_event(Boundary boundary, std::string_view line) {
  if (boundary == Boundary::none) {
    send_event(Kind::event, line);
    return;
  }
  flush_output();
  // No later test can work in a context that a fault has poisoned.
  if (!wait_for_devices()) {
    should_retire = true;
    if (boundary == Boundary::test_start || boundary == Boundary::suite_start) end_in_failed_set_up();
  }
  if (hand_over_reports(Kind::report) && in_a_test && is_set(setting::retire_after_report))
    should_retire = true;

  in_a_test = boundary == Boundary::test_start;
  if (in_a_test) {
    before_test();
  } else if (boundary == Boundary::test_end) {
    has_unchecked_test = true;
    check_at_test_end();
  } else if (boundary == Boundary::program_start) {
    running = true;
    checks_test_ends = is_set(setting::check_test_ends);
    reclaim_reports();
  } else if (boundary == Boundary::suite_start) {
    reclaim_reports();
  } else if (boundary == Boundary::program_end) {
    running = false;
  } else if (boundary == Boundary::suite_end && is_set(setting::check_every_test) &&
             boundary_check_is_due()) {
    check_at_boundary();
  }
  send_event(Kind::boundary, line);
  begin_next_phase(in_a_test);
}

void begin_next_phase(bool is_test) {
  const std::uint32_t phase = current_phase() + 1;
  set_phase(phase, is_test);
  stamp_child_variables(phase);
  forget_death_test_signs();
}

bool tests_are_running() { return running || cases_are_running(); }

}  // namespace sanrun::probe
