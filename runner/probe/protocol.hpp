// What the runner and the probe say to each other. Private: both ends come from one build.
//
// The runner writes a settings file of "key=value" records, each ended by NUL. The probe answers with
// messages in the pipe that also carries the test's output, so that each has its place in that output.
// A message is the launch's secret token, a kind, four hex digits of length, and the payload.
//
// Phase 0 is the start-up. Each message of the kinds `boundary` and `moment` begins the next one.
#pragma once

#include <array>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace sanrun::probe {

inline constexpr std::string_view protocol_version = "1";

inline constexpr std::string_view settings_variable = "SANRUN_PROBE";
// Ends in the current phase, so that a process left behind still tells where it came from.
inline constexpr std::string_view place_variable = "SANRUN_PLACE";
// For the counter of allocations: "BYTES NUMBER FILE". It stops at that number, or with 0 lists them in the
// file.
inline constexpr std::string_view allocations_variable = "SANRUN_ALLOCATIONS";

namespace setting {
inline constexpr std::string_view version = "version";
inline constexpr std::string_view target = "target";  // the one executable in which to wake
inline constexpr std::string_view channel = "channel";
inline constexpr std::string_view token = "token";
inline constexpr std::string_view folder = "folder";                  // for report files
inline constexpr std::string_view framework_file = "framework-file";  // whose opening shows that it runs
inline constexpr std::string_view log_mark = "log-mark";  // repeats: a Boundary, then its text in that file
// The framework's signal handlers are left out, as they would hide the runtime's and the probe's.
inline constexpr std::string_view keep_signal_handlers = "keep-signal-handlers";
inline constexpr std::string_view filter_stand_in = "filter-stand-in";
inline constexpr std::string_view filter = "filter";  // the last record
// GoogleTest's own sharding selects the batch. Only GoogleTest is told, and no child inherits these.
inline constexpr std::string_view shard_count = "GTEST_TOTAL_SHARDS";
inline constexpr std::string_view shard_index = "GTEST_SHARD_INDEX";
inline constexpr std::string_view printed_listing = "printed-listing";  // the file for a large one
inline constexpr std::string_view symbol = "symbol";  // repeats: NAME=hex address in the executable
inline constexpr std::string_view check_leaks = "check-leaks";
// The process is one test, and its runtime makes the leak check.
inline constexpr std::string_view one_test = "one-test";
inline constexpr std::string_view follow_lines = "follow-lines";  // see Moment
inline constexpr std::string_view check_every_test = "check-every-test";
inline constexpr std::string_view check_test_ends = "check-test-ends";
inline constexpr std::string_view retire_after_report = "retire-after-report";
inline constexpr std::string_view wait_for_devices = "wait-for-devices";
inline constexpr std::string_view follow_device_objects = "follow-device-objects";
// These repeat, and hold NAME=VALUE, or NAME alone to unset it.
inline constexpr std::string_view child_variable = "child";
inline constexpr std::string_view death_test_variable = "death-test";
inline constexpr std::string_view reexec_variable = "reexec";
}  // namespace setting

enum class Kind : char {
  hello = 'H',            // 1 or 0 for each: it can check for leaks, tell skips, narrow. Then its process id
  framework_runs = 'F',   // in this very process, and not in one that main has made
  selection = 'S',        // "1" if the long filter is in place, "0" if the flag was not found
  printed_listing = 'N',  // it goes to that file instead. Again at exit, with the number of its tests
  event = 'E',            // the framework's own line, or a piece of it
  boundary = 'B',         // the same, and it opens a phase
  moment = 'W',           // a Moment, which opens a phase too
  skipped = 'K',          // before a test's end: "1" if it skipped itself, "0" if it failed
  report = 'R',           // a file of reports from the current phase
  stacks = 'T',           // a file of stacks from a crash or a hang
  leak_check = 'L',    // a CheckKind, 1 if it found leaks or else 0, then the report's file if there is one
  death_test = 'D',    // a file of a death test's stderr, a space, and the pattern that it expected
  dying = 'X',         // only the probe's own last steps follow
  parked = 'Z',        // they are done, and the process waits to be ended
  retired = 'Q',       // the process ends early so that no report is swallowed as a repeat
  exit_code = 'C',     // that main has returned, or that exit() or _exit() is called with
  device_error = 'G',  // from a wait for the device: the code, a space, and the runtime's words
  device_out_of_memory = 'M',  // the bytes that were asked for
  device_objects = 'A',        // a CheckKind, then a file of what is still allocated if anything is
  own_segv_handler = 'V',
  leak_check_turned_off = 'O',
};

enum class Boundary : char {
  none = '-',
  program_start = 'P',
  suite_start = 'S',
  test_start = 'T',
  test_end = 't',
  suite_end = 's',
  program_end = 'p',
  other = 'o',
  fatal = 'f',  // the framework has caught a fatal signal
};

// In a program that reports its cases in its output. All that it has printed comes before the message.
enum class Moment : char {
  main_begins = 'm',
  line = 'l',
  main_returns = 'r',
  exit = 'e',
};

enum class CheckKind : char {
  boundary = 'b',  // between two tests
  test_end = 'e',  // before the test's end is told, so what it allocated itself may only look leaked
  dying = 'd',     // what the dying code held looks leaked too
  final = 'f',     // after the last test, where LeakSanitizer would check
};

// A file of device objects has lines of two kinds, with tabs between the fields and decimal numbers:
//   object KIND PHASE BYTES HANDLE ADDRESS...       the addresses are its stack
//   frame ADDRESS MODULE OFFSET [LINE FILE FUNCTION]  repeats for inlined calls, and comes before its first
//   use
enum class DeviceObject : char {
  memory = 'd',
  managed = 'm',
  pinned = 'p',
  array = 'a',
  stream = 's',
  event = 'e'
};

inline constexpr std::size_t token_size = 16;
inline constexpr std::size_t header_size = token_size + 1 + 4;
// A longer write to a pipe could be interleaved with output. Events go on in further messages.
inline constexpr std::size_t max_payload = 4096 - header_size;
inline constexpr std::size_t max_event_size = 16 * max_payload;

inline constexpr std::size_t phase_digits = 10;
// Report files: the runtime adds ".PID", and the probe writes the phase over the zeros.
inline constexpr std::string_view own_report_name = "own";
inline constexpr std::string_view child_report_name = "child-0000000000";
// A file that was opened in advance has this time of change, until a write to it is tried.
inline constexpr int unwritten_time = 0;

// Files of these lie beside a leak report.
struct ObjectFact {
  std::uint64_t address;
  std::uint64_t value;
};
inline constexpr std::string_view tags_suffix = ".tags";  // the phase of each object made after start-up
inline constexpr std::string_view pointers_suffix = ".pointers";  // each leaked object that it points to

inline constexpr int most_tests_in_listing_file = 10'000;
// A filter and a NUL. The probe looks for this file after it has told of a test's end.
inline constexpr std::string_view narrower_filter_name = "narrower-filter";

// The probe stands in for the server at this address, so nothing is ever sent to it.
inline constexpr std::string_view stream_flag = "--gtest_stream_result_to=127.0.0.1:1";
inline constexpr std::uint16_t stream_port = 1;

// The probe uses these. The runner looks them up in the executable, which may not export them.
namespace symbol_name {
inline constexpr std::string_view check_leaks = "__lsan_do_recoverable_leak_check";
inline constexpr std::string_view check_leaks_and_die = "__lsan_do_leak_check";
inline constexpr std::string_view leak_check_is_off = "__lsan_is_turned_off";
inline constexpr std::string_view install_hooks = "__sanitizer_install_malloc_and_free_hooks";
inline constexpr std::string_view note_no_return = "__asan_handle_no_return";
inline constexpr std::string_view open_fake_frame = "__asan_stack_malloc_0";
inline constexpr std::string_view close_fake_frame = "__asan_stack_free_0";
inline constexpr std::string_view print_stack = "__sanitizer_print_stack_trace";
inline constexpr std::string_view symbolize = "__sanitizer_symbolize_pc";
inline constexpr std::string_view set_report_path = "__sanitizer_set_report_path";
inline constexpr std::string_view set_report_fd = "__sanitizer_set_report_fd";
inline constexpr std::string_view set_death_callback = "__sanitizer_set_death_callback";
inline constexpr std::string_view test_is_skipped = "_ZN7testing4Test9IsSkippedEv";
inline constexpr std::string_view unit_test = "_ZN7testing8UnitTest11GetInstanceEv";
inline constexpr std::string_view count_all_tests = "_ZNK7testing8UnitTest16total_test_countEv";
inline constexpr std::string_view count_listed_tests = "_ZNK7testing8UnitTest21reportable_test_countEv";
inline constexpr std::string_view filter_tests =
    "_ZN7testing8internal12UnitTestImpl11FilterTestsENS1_18ReactionToShardingE";
// Since version 1.12, which is also the first whose long filters do not take quadratic time.
inline constexpr std::string_view on_test_disabled =
    "_ZN7testing8internal17TestEventRepeater14OnTestDisabledERKNS_8TestInfoE";
inline constexpr std::string_view filter_flag = "_ZN7testing18FLAGS_gtest_filterB5cxx11E";
inline constexpr std::string_view output_flag = "_ZN7testing18FLAGS_gtest_outputB5cxx11E";
inline constexpr std::string_view shard_count_flag = "_ZN7testing24FLAGS_gtest_total_shardsE";
inline constexpr std::string_view shard_index_flag = "_ZN7testing23FLAGS_gtest_shard_indexE";
inline constexpr std::array all{check_leaks,      check_leaks_and_die, leak_check_is_off,  install_hooks,
                                note_no_return,   open_fake_frame,     close_fake_frame,   print_stack,
                                symbolize,        set_report_path,     set_death_callback, test_is_skipped,
                                unit_test,        count_all_tests,     count_listed_tests, filter_tests,
                                filter_flag,      output_flag,         shard_count_flag,   shard_index_flag,
                                on_test_disabled, set_report_fd};
}  // namespace symbol_name

// Asks a thread for its stack.
inline int stack_signal() { return SIGRTMAX - 3; }

}  // namespace sanrun::probe
