// Follows one process from its bytes to its outcome. It starts and signals nothing.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "frameworks/adapter.hpp"
#include "model/test_list.hpp"
#include "observe/device_pinner.hpp"
#include "observe/ending_watch.hpp"
#include "observe/exit_code.hpp"
#include "observe/leak_pinner.hpp"
#include "observe/line_watch.hpp"
#include "observe/message_splitter.hpp"
#include "observe/output_log.hpp"
#include "observe/rank_watch.hpp"
#include "observe/report_pinner.hpp"
#include "observe/timeline.hpp"

namespace sanrun {

struct ObserverSetup {
  ProcessNumber process = 0;
  std::string binary_name;
  const TestList* all_tests = nullptr;
  std::span<const TestIndex> tests;
  std::filesystem::path folder;  // where the process writes reports
  std::filesystem::path log;
  std::filesystem::path framework_results;  // if it was asked to write any
  std::string token;
  const Adapter* adapter = nullptr;
  std::shared_ptr<EventReader> reader;  // none for a listing
  // Where the reader takes the output: what the program reports when it runs no test, and how long that
  // takes.
  const std::set<std::string>* findings_without_tests = nullptr;
  double startup_seconds = 0;
  const EndingRules* ending = nullptr;  // for a plain program, which has no adapter
  std::span<const std::string> skip_output;
  std::span<const std::string> skip_patterns;  // CTest's, for each test of an opened entry
  bool uses_probe = false;
  bool has_sanitizer = false;
  bool has_minimal_ubsan = false;
  bool checks_leaks = false;
  bool reports_to_stderr = false;
  bool has_stand_in_filter = false;
  bool warns_of_repeats = false;  // that a report may have hidden the same one in later tests
  bool is_repeating = false;
  bool names_leaks = false;
  bool is_wrapped = false;
  int tsan_exit_code = 0;
  DevicePlan devices;
};

// What the probe has said about itself and the process's last steps.
struct ProbeState {
  bool works = false;
  bool tells_skips = false;
  bool narrows_selection = false;
  int process_id = 0;  // differs from the launch's under --wrap
  int framework_runs = 0;
  bool installed_filter = false;
  bool only_prints_listing = false;
  std::optional<std::size_t> tests_listed;
  std::optional<double> dying_since;
  bool is_parked = false;
  bool has_retired = false;
  int processes = 0;  // in which it has woken
  ExitCalls exit_calls;
};

class Observer {
 public:
  explicit Observer(ObserverSetup setup);
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  ~Observer() = default;

  // `now` counts seconds from the launch.
  void read_output(std::string_view bytes, double now);
  // The framework's events, where no probe carries them.
  void read_events(std::string_view bytes, double now);
  // The same from a later connection, which is that of another rank or of a test's child.
  void read_later_stream(std::size_t connection, std::string_view bytes);
  // More than one process is running the batch. No test of it then gets a status.
  void note_several_processes();
  void warn(std::string text);
  bool runs_batch_in_order() const {
    return next_expected_ == timeline_.outcome().runs.size() && !timeline_.ran_other_tests();
  }
  // The rest of the batch is no longer its own.
  void keep_first_tests(std::size_t count) { setup_.tests = setup_.tests.first(count); }
  void note_leftover(std::string_view name, std::optional<std::size_t> phase_number);
  ProcessOutcome finish(Ending ending, int process_id, double now);

  Timeline& timeline() { return timeline_; }
  const Timeline& timeline() const { return timeline_; }
  bool was_given_probe() const { return setup_.uses_probe; }
  const ProbeState& probe() const { return probe_; }
  // When a plain program's output first matched a pattern that sets a new time limit.
  std::optional<double> timeout_matched_at() const {
    return ending_ ? ending_->timeout_matched_at() : std::nullopt;
  }
  bool lacks_gpu_memory() const { return devices_.has_refusal_failed_a_test(); }
  bool is_writing_a_report() const { return ReportFolder(setup_.folder).has_unfinished_report(); }
  // A few times a second.
  void tend_files();
  // Of a long listing, only the head and the tail.
  std::string whole_output();
  ByteSource printed_listing() { return log_.source(); }
  bool has_cut_output() const { return log_.has_cut(); }

 private:
  Timeline::NamedTest find_test(std::string_view name);
  void read_printed(std::string_view bytes);
  void read_hello(std::string_view payload);
  void read_message(probe::Kind kind, std::string_view payload);
  void read_event_bytes(std::string_view bytes);
  bool reads_events_from_output() const {
    return setup_.reader && setup_.adapter->traits().reports_in_output;
  }
  void reach(probe::Moment moment);
  void apply_event(const FrameworkEvent& event);
  void finish_without_probe(int process_id);
  void finish_tests(int process_id);
  void finish_plain_program(EndingWatch& ending);
  void skip_if_it_said_so(TestRun& run);
  void find_printed_skips(std::string_view output);
  void settle_skips();
  void warn_of_hidden_repeats();
  std::string id_of(TestIndex test) const;

  ObserverSetup setup_;
  OutputLog log_;
  Timeline timeline_;
  ReportPinner reports_;
  LeakPinner leaks_;
  DevicePinner devices_;
  RankWatch ranks_;
  MessageSplitter splitter_;
  ProbeState probe_;
  std::optional<EndingWatch> ending_;
  LineWatch skip_lines_;
  std::vector<FrameworkEvent> events_;
  std::size_t next_expected_ = 0;
  double now_ = 0;
  bool has_warned_of_other_tests_ = false;
};

}  // namespace sanrun
