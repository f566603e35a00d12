#include "probe/leak_check.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

#include "probe/channel.hpp"
#include "probe/devices.hpp"
#include "probe/leaked_objects.hpp"
#include "probe/plain.hpp"
#include "probe/runtime.hpp"
#include "probe/settings.hpp"
#include "probe/tags.hpp"

extern "C" [[gnu::weak]] void __asan_init();

namespace sanrun::probe {
namespace {

// Checks take about 1% of the time, yet no test waits longer than a minute for one.
constexpr std::uint64_t shortest_pause_ms = 2'000;
constexpr std::uint64_t longest_pause_ms = 60'000;
constexpr std::uint64_t pause_per_cost = 100;
// Until one is measured: a long start-up has built a heap that takes long to check.
constexpr std::uint64_t pause_per_start_up = 10;
// When every test is to be checked, checks get this much time and a quarter of the rest.
constexpr std::uint64_t every_test_allowance_ms = 3'000;

bool checks_host = false;
bool enabled = false;  // for the host or for device objects
bool every_test = false;
std::atomic<bool> checking{false};
int test_thread = 0;
std::uintptr_t stack_bottom = 0;
std::size_t stack_size = 0;
std::uintptr_t tests_frame = 0;
std::uint64_t process_began_ms = 0;
std::uint64_t tests_began_ms = 0;
std::uint64_t next_check_ms = 0;
std::uint64_t spent_ms = 0;

// Without ASan no gap lies between blocks, so the end of a full array from the start-up, such as that of the
// arguments, points into the next block. No test's object may be the one to get that block.
void fill_holes_of_start_up() {
  constexpr std::size_t step = 16;
  constexpr std::size_t sizes = 32;
  static std::array<void* volatile, sizes * 64> fillers;
  if (!checks_host || __asan_init != nullptr || fillers[0] != nullptr) return;
  for (std::size_t index = 0; index < fillers.size(); ++index)
    fillers[index] = std::calloc(1, step * (1 + (index % sizes)));
}

void invert_words(std::uintptr_t from, std::uintptr_t to) {
  for (; from < to; from += sizeof from) {
    auto* word = reinterpret_cast<volatile std::uintptr_t*>(from);
    *word = ~*word;
  }
}

// The frames of the check itself will lie here, and must not inherit pointers from dead frames.
[[gnu::noinline]] void clear_stack_below() {
  std::array<volatile std::uintptr_t, 2048> words;
  for (auto& word : words) word = 0;
}

// On a signal's own stack nothing will return to the tests' frames, and LeakSanitizer would scan them all.
void erase_tests_stack() {
  const auto page_size = static_cast<std::uintptr_t>(getpagesize());
  const std::uintptr_t from = (stack_bottom + page_size - 1) / page_size * page_size;
  const std::uintptr_t to = tests_frame / page_size * page_size;
  syscall(SYS_madvise, from, to - from, MADV_DONTNEED);
  invert_words(to, tests_frame);
}

// The frames below the framework's main loop hold stale pointers from finished tests, which would
// hide those tests' leaks.
[[gnu::noinline]] int check_with_tests_stack_hidden() {
  const auto callers = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) + (2 * sizeof(void*));
  if (callers < stack_bottom || callers > tests_frame) {
    erase_tests_stack();
    return runtime().check_leaks();
  }
  clear_stack_below();
  invert_words(callers, tests_frame);
  const int found = runtime().check_leaks();
  invert_words(callers, tests_frame);
  return found;
}

void announce(CheckKind kind, bool found_leaks) {
  const Text report = set_reports_aside();
  if (!report.view().empty()) describe_leaked_objects(path_in_folder(report.view()).c_str());
  const char letter = static_cast<char>(kind);
  Text payload;
  payload << std::string_view(&letter, 1) << (found_leaks ? "1" : "0") << report.view();
  send(Kind::leak_check, payload.view());
}

// LeakSanitizer reads files in /proc, and dies or hangs if it cannot.
bool has_descriptors_for_a_check() {
  std::array<int, 4> trials{};
  for (int& trial : trials) trial = open_file("/", O_PATH);
  for (const int trial : trials) close_file(trial);
  return trials.back() >= 0;
}

bool is_on_tests_stack(const void* frame) {
  const auto address = reinterpret_cast<std::uintptr_t>(frame);
  return address > stack_bottom && address < tests_frame;
}

}  // namespace

bool start_leak_checks() {
  process_began_ms = milliseconds();
  every_test = is_set(setting::check_every_test);
  const bool is_wanted = is_set(setting::check_leaks) && !is_set(setting::one_test);
  checks_host = is_wanted && runtime().check_leaks != nullptr && start_tagging();
  enabled = start_following_devices() || checks_host;
  return checks_host == is_wanted;
}

bool checks_leaks() { return checks_host; }

void mark_test_thread(const void* frame) {
  fill_holes_of_start_up();
  test_thread = thread_id();
  tag_quickly_on_this_thread();
  tests_began_ms = milliseconds();
  next_check_ms = tests_began_ms + std::clamp((tests_began_ms - process_began_ms) * pause_per_start_up,
                                              shortest_pause_ms, longest_pause_ms);
  pthread_attr_t attributes;
  if (!enabled || pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  void* lowest = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  stack_bottom = reinterpret_cast<std::uintptr_t>(lowest);
  stack_size = size;
  raise_tests_frame(reinterpret_cast<std::uintptr_t>(frame));
}

void raise_tests_frame(std::uintptr_t frame) {
  if (frame - stack_bottom < stack_size) tests_frame = std::max(tests_frame, frame);
}

bool on_test_thread() { return thread_id() == (test_thread != 0 ? test_thread : process_id()); }

bool boundary_check_is_due() {
  if (!enabled) return false;
  const std::uint64_t now = milliseconds();
  return now >= next_check_ms ||
         (every_test && spent_ms < every_test_allowance_ms + ((now - tests_began_ms) / 4));
}

// ASan sweeps the frames below the first one that opens after a jump, so this feigns both.
void sweep_fake_stack() {
  constexpr std::size_t smallest_frame = 64;
  const Runtime& asan = runtime();
  if (asan.note_no_return == nullptr || asan.open_fake_frame == nullptr || asan.close_fake_frame == nullptr)
    return;
  asan.note_no_return();
  if (void* frame = asan.open_fake_frame(smallest_frame)) asan.close_fake_frame(frame, smallest_frame);
}

void check_leaks(CheckKind kind) {
  // With the tests' stack in view, a clean result would prove nothing.
  if (kind == CheckKind::dying && (tests_frame == 0 || !on_test_thread())) return;
  const bool is_at_a_boundary = kind == CheckKind::boundary || kind == CheckKind::test_end;
  if (is_at_a_boundary && !is_on_tests_stack(__builtin_frame_address(0))) return;
  if (enabled && kind != CheckKind::final && !has_descriptors_for_a_check()) return;
  if (!enabled || checking.exchange(true)) return;

  if (checks_host && runtime().leak_check_is_off != nullptr && runtime().leak_check_is_off() != 0) {
    send(Kind::leak_check_turned_off);
  }
  const std::uint64_t began = milliseconds();
  int found = 0;
  reclaim_reports();
  if (checks_host && kind == CheckKind::final) {
    forget_newest_objects();
    found = runtime().check_leaks();
  } else if (checks_host) {
    found = check_with_tests_stack_hidden();
  }
  announce(kind, found != 0);
  // Only after the very last exit handler is a device object known to have leaked.
  if (kind != CheckKind::final) report_device_objects(CheckKind::boundary);

  const std::uint64_t cost = milliseconds() - began;
  spent_ms += cost;
  next_check_ms = began + cost + std::clamp(cost * pause_per_cost, shortest_pause_ms, longest_pause_ms);
  checking = false;
}

}  // namespace sanrun::probe
