#include "observe/observer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "observe/conclusion.hpp"
#include "observe/framework_file.hpp"
#include "observe/plain_program.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t kept_per_test = std::size_t{1} << 20U;
// A process without the probe has its output in one piece.
constexpr std::size_t kept_in_one_piece = std::size_t{128} << 20U;
constexpr std::size_t searched_of_a_listing = std::size_t{16} << 20U;
constexpr std::size_t longest_printed_section = std::size_t{64} << 10U;

bool is_boundary(const FrameworkEvent& event) {
  return !std::holds_alternative<NothingNew>(event) && !std::holds_alternative<Remark>(event) &&
         !std::holds_alternative<Printed>(event) && !std::holds_alternative<OuterSuiteEnded>(event);
}

std::size_t kept_per_stretch(const ObserverSetup& setup) {
  if (!setup.tests.empty())
    return setup.uses_probe || setup.ending != nullptr ? kept_per_test : kept_in_one_piece;
  return setup.adapter != nullptr ? setup.adapter->traits().largest_printed_listing_mib << 20U
                                  : kept_in_one_piece;
}

}  // namespace

Observer::Observer(ObserverSetup setup)
    : setup_(std::move(setup)),
      log_(setup_.log, kept_per_stretch(setup_)),
      timeline_(
          setup_.process, [this](std::string_view name) { return find_test(name); }, log_),
      reports_(setup_.folder, timeline_, *setup_.all_tests),
      leaks_(timeline_, reports_),
      devices_(setup_.devices, timeline_, reports_, leaks_),
      splitter_(
          setup_.token, [this](std::string_view bytes) { read_printed(bytes); },
          [this](probe::Kind kind, std::string_view payload) { read_message(kind, payload); }),
      skip_lines_(setup_.skip_output, setup_.skip_patterns) {
  timeline_.expect_runs(setup_.tests.size());
  if (setup_.is_repeating) timeline_.count_repetitions();
  if (reads_events_from_output()) {
    reports_.expect_outside_tests(*setup_.findings_without_tests);
    timeline_.assume_start_up(setup_.startup_seconds);
    if (!setup_.uses_probe) reach(probe::Moment::main_begins);
  }
  if (setup_.ending == nullptr) return;
  timeline_.begin_as_test(setup_.tests.front());
  reports_.expect_one_test();
  if (setup_.names_leaks) reports_.keep_every_stack();
  for (const std::string& complaint : ending_.emplace(*setup_.ending).complaints())
    warn(fmt::format("{}: {}", setup_.binary_name, complaint));
}

std::string Observer::id_of(TestIndex test) const {
  return test_id(setup_.binary_name, (*setup_.all_tests)[test].name);
}

void Observer::warn(std::string text) { timeline_.outcome().warnings.push_back(std::move(text)); }

Timeline::NamedTest Observer::find_test(std::string_view name) {
  if (next_expected_ < setup_.tests.size() &&
      (*setup_.all_tests)[setup_.tests[next_expected_]].name == name) {
    return {setup_.tests[next_expected_++], true};
  }
  const std::optional<TestIndex> test = setup_.all_tests->find(name);
  if (test && std::ranges::binary_search(setup_.tests, *test)) return {test, true};
  if (setup_.adapter->traits().selects_exactly && !std::exchange(has_warned_of_other_tests_, true))
    warn(setup_.binary_name + " ran tests that it was not asked for");
  return {test, false};
}

// A plain program is one test, however many processes it takes.
void Observer::note_several_processes() {
  if (!ending_) timeline_.give_up_placing();
}

void Observer::read_later_stream(std::size_t connection, std::string_view bytes) {
  ranks_.read_later_stream(connection, bytes, *setup_.adapter);
  if (ranks_.has_seen_another_rank()) note_several_processes();
}

void Observer::read_output(std::string_view bytes, double now) {
  now_ = now;
  splitter_.feed(bytes);
}

void Observer::read_printed(std::string_view bytes) {
  log_.write(bytes);
  if (reads_events_from_output()) setup_.reader->read(bytes, events_);
  if (ending_) ending_->read_output(bytes, now_);
  if ((setup_.uses_probe || ending_) && timeline_.last_phase().kind == Phase::Kind::test)
    skip_lines_.feed(bytes);
  // That runtime writes each report at once, so no read cuts one.
  if (setup_.has_minimal_ubsan && contains(bytes, "ubsan: "))
    reports_.read_printed_reports(bytes, setup_.uses_probe);
}

void Observer::read_events(std::string_view bytes, double now) {
  now_ = now;
  read_event_bytes(bytes);
}

void Observer::read_event_bytes(std::string_view bytes) {
  if (!setup_.reader) return;
  events_.clear();
  setup_.reader->read(bytes, events_);
  for (const FrameworkEvent& event : events_) apply_event(event);
}

void Observer::reach(probe::Moment moment) {
  events_.clear();
  if (setup_.reader) setup_.reader->reach(moment, events_);
  if (std::ranges::none_of(events_, is_boundary)) {
    timeline_.prolong_phase();
  } else if (setup_.uses_probe) {
    timeline_.open_phase(now_);
  }
  for (const FrameworkEvent& event : events_) apply_event(event);
}

void Observer::apply_event(const FrameworkEvent& event) {
  if (const auto* printed = std::get_if<Printed>(&event)) read_printed(printed->text);
  if (const auto* test = std::get_if<TestStarted>(&event);
      test && ranks_.note_test_of_first_stream(test->name))
    note_several_processes();
  if (!setup_.uses_probe && is_boundary(event)) timeline_.open_phase(now_);
  const Phase before = timeline_.last_phase();
  timeline_.take(event, now_);
  if (before.kind != Phase::Kind::test || timeline_.last_phase().kind == Phase::Kind::test ||
      std::holds_alternative<StretchReassigned>(event))
    return;
  TestRun& run = timeline_.outcome().runs[before.index];
  skip_if_it_said_so(run);
  if (setup_.uses_probe && !setup_.checks_leaks && setup_.devices.leaks == DeviceLeaks::off)
    run.leak_check = LeakCheck::done;
}

void Observer::read_hello(std::string_view payload) {
  // The probe keeps itself out of every child, so only a wrapper can have started another.
  if (++probe_.processes > 1) note_several_processes();
  probe_.works = payload.starts_with('1');
  probe_.tells_skips = payload.at(1) == '1';
  probe_.narrows_selection = payload.at(2) == '1';
  probe_.process_id = parse_integer<int>(payload.substr(3)).value_or(0);
}

void Observer::read_message(probe::Kind kind, std::string_view payload) {
  switch (kind) {
    case probe::Kind::hello:
      read_hello(payload);
      break;
    case probe::Kind::framework_runs:
      ++probe_.framework_runs;
      break;
    case probe::Kind::selection:
      probe_.installed_filter = payload == "1";
      break;
    case probe::Kind::printed_listing:
      probe_.only_prints_listing = true;
      probe_.tests_listed = parse_integer<std::size_t>(payload);
      break;
    case probe::Kind::boundary:
      timeline_.open_phase(now_);
      [[fallthrough]];
    case probe::Kind::event:
      read_event_bytes(payload);
      break;
    case probe::Kind::moment:
      reach(static_cast<probe::Moment>(payload.at(0)));
      break;
    case probe::Kind::skipped:
      timeline_.tell_skipped(payload == "1");
      break;
    case probe::Kind::report:
      reports_.read_report(payload);
      break;
    case probe::Kind::stacks:
      reports_.read_stacks(payload);
      break;
    case probe::Kind::leak_check:
      leaks_.read_check(static_cast<probe::CheckKind>(payload.at(0)), payload.at(1) == '1',
                        payload.substr(2));
      break;
    case probe::Kind::death_test: {
      const std::string_view file = take_until(payload, ' ');
      reports_.read_death_test(file, payload);
      break;
    }
    case probe::Kind::dying:
      probe_.dying_since = now_;
      timeline_.freeze();
      break;
    case probe::Kind::parked:
      probe_.is_parked = true;
      break;
    case probe::Kind::retired:
      probe_.has_retired = true;
      break;
    case probe::Kind::exit_code:
      probe_.exit_calls.add(parse_integer<int>(payload).value_or(0));
      break;
    case probe::Kind::device_error: {
      const int code = parse_integer<int>(take_until(payload, ' ')).value_or(0);
      devices_.note_error(code, payload);
      break;
    }
    case probe::Kind::device_out_of_memory:
      devices_.note_out_of_memory(parse_integer<std::uint64_t>(payload).value_or(0));
      break;
    case probe::Kind::device_objects:
      devices_.read_objects(static_cast<probe::CheckKind>(payload.at(0)),
                            payload.size() > 1 ? setup_.folder / payload.substr(1) : "");
      break;
    case probe::Kind::own_segv_handler:
      warn(setup_.binary_name +
           " installs its own SIGSEGV handler, and faults that it swallows are not seen; "
           "--env ASAN_OPTIONS=handle_segv=2 keeps the sanitizer's");
      break;
    case probe::Kind::leak_check_turned_off:
      warn(setup_.binary_name +
           " turns the leak check off through __lsan_is_turned_off, so its leaks are not found");
      break;
  }
}

void Observer::note_leftover(std::string_view name, std::optional<std::size_t> phase_number) {
  const Phase phase = timeline_.phase(phase_number.value_or(0));
  const std::string owner = phase.kind == Phase::Kind::test
                                ? id_of(timeline_.outcome().runs[phase.index].test)
                                : setup_.binary_name;
  warn(fmt::format("{} left the process '{}' behind, which was ended", owner, name));
}

void Observer::tend_files() {
  log_.flush();
  reports_.watch_room_for_reports();
}

std::string Observer::whole_output() {
  return log_.read(log_.whole(), setup_.tests.empty() ? searched_of_a_listing : 2 * kept_in_one_piece);
}

void Observer::finish_without_probe(int process_id) {
  const std::string output = whole_output();
  reports_.read_unplaced_files(process_id, output, setup_.reports_to_stderr, *setup_.adapter);

  ProcessOutcome& outcome = timeline_.outcome();
  const bool has_exited = timeline_.program_passed() && std::holds_alternative<Exited>(outcome.ending);
  const bool is_checked = !setup_.checks_leaks || (has_exited && !reports_.leak_check_failure() &&
                                                   (reports_.leak_check_ran() || setup_.reports_to_stderr));
  for (std::size_t run = 0; is_checked && run < timeline_.finished_runs(); ++run) {
    outcome.runs[run].leak_check = LeakCheck::done;
  }
  find_printed_skips(output);
  std::string_view rest = output;
  for (TestRun& run : outcome.runs) {
    if (!run.is_red() && run.status != Status::not_run) continue;
    const std::string_view section = setup_.adapter->printed_by((*setup_.all_tests)[run.test].name, rest);
    run.output = head_and_tail(section.empty() && outcome.runs.size() == 1 ? output : section,
                               longest_printed_section);
  }
}

void Observer::skip_if_it_said_so(TestRun& run) {
  std::optional<std::string> line = skip_lines_.take();
  if (!line || run.status != Status::passed || run.is_red()) return;
  run.status = Status::skipped;
  run.message = std::move(*line);
}

void Observer::find_printed_skips(std::string_view output) {
  skip_lines_.feed(output);
  if (!skip_lines_.take()) return;
  ProcessOutcome& outcome = timeline_.outcome();
  std::string_view rest = output;
  for (TestRun& run : outcome.runs) {
    const std::string_view section = setup_.adapter->printed_by((*setup_.all_tests)[run.test].name, rest);
    if (section.empty() && outcome.runs.size() > 1) outcome.has_loose_skip = true;
    skip_lines_.feed(section.empty() && outcome.runs.size() == 1 ? output : section);
    skip_if_it_said_so(run);
  }
}

void Observer::settle_skips() {
  std::vector<std::pair<std::string, TestRun*>> unsure;
  for (TestRun& run : timeline_.outcome().runs) {
    if (run.may_be_skip) unsure.emplace_back((*setup_.all_tests)[run.test].name, &run);
  }
  for (UnselectedRun& unselected : timeline_.unselected_runs()) {
    if (unselected.run.may_be_skip) unsure.emplace_back(unselected.name, &unselected.run);
  }
  const std::filesystem::path& file = setup_.framework_results;
  if (unsure.empty() || !std::filesystem::is_regular_file(file)) return;
  const bool is_too_large = is_framework_file_too_large(file, *setup_.adapter);
  const auto skipped = is_too_large
                           ? std::nullopt
                           : setup_.adapter->read_skips(open_framework_file(file).value_or(ByteSource()));
  if (!skipped) {
    warn(fmt::format("{} wrote a result file that is {}, so a test that skipped itself may count as failed",
                     setup_.binary_name,
                     is_too_large
                         ? fmt::format("over the limit of {} MiB", setup_.adapter->traits().largest_file_mib)
                         : "corrupt"));
    return;
  }
  for (const auto& [name, run] : unsure) {
    run->may_be_skip = false;
    if (skipped->contains(name)) run->status = Status::skipped;
  }
}

void Observer::warn_of_hidden_repeats() {
  const std::vector<TestRun>& runs = timeline_.outcome().runs;
  const auto first = std::ranges::find_if(runs, [](const TestRun& run) {
    return std::ranges::any_of(run.findings, [](const Finding& finding) {
      return finding.tool == Tool::ubsan || finding.tool == Tool::tsan;
    });
  });
  if (runs.end() - first < 2) return;
  warn(fmt::format(
      "UBSan and TSan report a bug once a process, so the {} after {} ({} to {}) may hide the same one; "
      "--confirm all rules that out",
      count_of(static_cast<std::size_t>(runs.end() - first - 1), "test"), id_of(first->test),
      (*setup_.all_tests)[first[1].test].name, (*setup_.all_tests)[runs.back().test].name));
}

void Observer::finish_plain_program(EndingWatch& ending) {
  TestRun& run = timeline_.outcome().runs.front();
  timeline_.load_output(0);
  reports_.read_files_of_one_test(whole_output());
  // Printed text counts only beside another sign that something went wrong.
  const bool ended_badly = !is_clean_exit(timeline_.outcome().ending);
  if (ended_badly && !probe_.works) reports_.read_reports_in_output(whole_output());
  reports_.apply_own_rules(setup_.devices.suppressions);
  if (!ended_badly && !run.is_red()) run.output.clear();
  devices_.pin_faults();
  const bool chose_success =
      probe_.exit_calls.of_main == 0 && !probe_.exit_calls.of_handler && !setup_.is_wrapped;
  conclude_plain_program(timeline_, reports_, ending, setup_.has_sanitizer && probe_.works, chose_success);
  skip_if_it_said_so(run);
  if (run.is_red()) timeline_.load_output(0);
}

void Observer::finish_tests(int process_id) {
  ProcessOutcome& outcome = timeline_.outcome();
  if (setup_.uses_probe) {
    reports_.read_remaining_files(probe_.works ? probe_.process_id : process_id,
                                  probe_.dying_since.has_value(), [this] { return whole_output(); });
    for (std::size_t run = 0; run < outcome.runs.size(); ++run) {
      if (outcome.runs[run].is_red() || outcome.runs[run].status == Status::not_run)
        timeline_.load_output(run);
    }
  } else {
    finish_without_probe(process_id);
  }
  reports_.apply_own_rules(setup_.devices.suppressions);
  settle_skips();
  devices_.pin_faults();
  if (setup_.warns_of_repeats) warn_of_hidden_repeats();

  const auto tests_in_suite = [this](std::string_view suite) {
    const std::string prefix = std::string(suite) + setup_.adapter->traits().suite_separator;
    std::vector<TestIndex> tests;
    std::ranges::copy_if(setup_.tests, std::back_inserter(tests),
                         [&](TestIndex test) { return (*setup_.all_tests)[test].name.starts_with(prefix); });
    return tests;
  };
  const ExitFacts exit{.calls = probe_.works ? std::optional(probe_.exit_calls) : std::nullopt,
                       .reader = setup_.reader.get(),
                       .tsan_exit_code = setup_.tsan_exit_code,
                       .is_wrapped = setup_.is_wrapped};
  conclude_process(timeline_, reports_, {setup_.has_sanitizer, probe_.has_retired, tests_in_suite, exit});
}

ProcessOutcome Observer::finish(Ending ending, int process_id, double now) {
  splitter_.finish();
  now_ = now;
  if (reads_events_from_output() && !setup_.uses_probe && std::holds_alternative<Exited>(ending))
    reach(probe::Moment::exit);
  timeline_.close(now);
  ProcessOutcome& outcome = timeline_.outcome();
  outcome.ending = ending;
  if (ending_) {
    finish_plain_program(*ending_);
  } else {
    finish_tests(process_id);
  }
  devices_.name_lack_of_memory();
  reports_.doubt_passes_if_reports_are_lost();
  outcome.suppression_hits = reports_.suppression_hits();
  outcome.selection_failed =
      setup_.has_stand_in_filter && timeline_.program_passed() &&
      (!probe_.installed_filter || (timeline_.suites().empty() && timeline_.global_set_up_remarks().empty()));
  log_.flush();
  return std::move(outcome);
}

}  // namespace sanrun
