#include "launch/launch.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "launch/frame_names.hpp"
#include "os/atomic_file.hpp"
#include "os/random.hpp"
#include "os/system_error.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::size_t plenty_of_output = std::size_t{32} << 10U;

std::string random_token() { return fmt::format("\x1e{:015x}", random_number(60)); }

// An old runtime that meets too much address randomisation prints this for ever.
bool is_deadly_signal_loop(std::string_view output) {
  return output.size() >= plenty_of_output &&
         contains(
             output,
             "AddressSanitizer:DEADLYSIGNAL\nAddressSanitizer:DEADLYSIGNAL\nAddressSanitizer:DEADLYSIGNAL\n");
}

bool is_symbolizer(std::string_view name) {
  return name.starts_with("llvm-symbolizer") || name == "addr2line";
}

bool is_wrapped(const LaunchRequest& request) {
  const Target& target = *request.target;
  return (!target.gpu.wrapper.empty() || !target.entry.launcher.empty()) &&
         request.batch.purpose != Purpose::list;
}

ObserverSetup observer_setup_for(const LaunchRequest& request, const LaunchPlace& place,
                                 const LaunchPlan& plan) {
  const Target& target = *request.target;
  const Batch& batch = request.batch;
  return {
      .process = request.process,
      .binary_name = target.name,
      .all_tests = &target.tests,
      .tests = batch.tests,
      .folder = place.folder,
      .log = request.log.empty() ? place.folder / "log" : request.log,
      .framework_results = plan.framework_results,
      .token = place.token,
      .adapter = target.adapter.get(),
      .reader = plan.reader,
      .findings_without_tests = &target.findings_without_tests,
      .startup_seconds = target.startup_seconds,
      .ending = target.is_plain() ? &target.entry.ending : nullptr,
      .skip_output = target.entry.skip_output,
      .skip_patterns = target.is_plain() ? std::span<const std::string>() : target.entry.ending.skip_patterns,
      .uses_probe = target.uses_probe(),
      .has_sanitizer = target.environment.has_sanitizer,
      .has_minimal_ubsan = target.environment.binary.has_minimal_ubsan,
      .checks_leaks = target.environment.checks_leaks,
      .reports_to_stderr = batch.reports_to_stderr,
      .has_stand_in_filter = plan.has_stand_in_filter,
      .warns_of_repeats = batch.purpose == Purpose::batch && !batch.retire_after_report,
      .is_repeating = batch.repetitions > 1,
      .names_leaks = batch.purpose == Purpose::naming,
      .is_wrapped = is_wrapped(request),
      .tsan_exit_code = plan.tsan_exit_code,
      .devices = {.vendor = target.environment.binary.gpu_vendor.value_or(gpu_vendors.front().vendor),
                  .leaks = target.device_leaks(),
                  .suppressions = &target.suppressions->rules,
                  .name_frame = FrameNames(),
                  .wrapper_log = plan.wrapper_log}};
}

}  // namespace

Launch::Launch(EventLoop& loop, LaunchRequest request, const std::filesystem::path& folder,
               const TimeLimits& limits, std::optional<ScratchFolder>& tmpdir_of_run)
    : request_(std::move(request)),
      limits_(limits),
      place_{.folder = folder,
             .channel = folder / "output",
             .token = random_token(),
             .mark = folder.string() + ":",
             .devices = request_.devices} {
  const Target& target = *request_.target;
  const Batch& batch = request_.batch;
  std::filesystem::create_directories(folder);
  pipe_ = std::make_unique<OutputPipe>(place_.channel);
  if (!target.uses_probe() && !target.is_plain() && batch.purpose != Purpose::list &&
      target.adapter->traits().log_marks.empty() && !target.reports_in_output()) {
    listener_ = std::make_unique<LoopbackListener>(loop);
    place_.stream_port = listener_->port();
  }
  LaunchPlan plan = plan_launch(target, batch, place_);
  selects_by_stride_ = plan.selects_by_stride;
  for (const auto& [name, value] : request_.variables) plan.environment[name] = value;
  name_tmpdir_in(plan.environment, tmpdir_of_run);
  for (const auto& [file, text] : plan.files) write_file(file, text);
  if (!plan.framework_log.empty()) {
    write_file(plan.framework_log, "");
    framework_log_ = Descriptor::open(plan.framework_log);
  }
  observer_ = std::make_unique<Observer>(observer_setup_for(request_, place_, plan));
  if (framework_log_ && is_wrapped(request_) && !log_opens_.emplace(plan.framework_log).works())
    observer_->warn("inotify is not available, so sanrun cannot tell whether --wrap starts several ranks");
  spdlog::debug("process {} ({}, {}): {}", request_.process, name_of(batch.purpose),
                count_of(batch.tests.size(), "test"), head_and_tail(shell_command(plan.words), 1000));
  clock_ = {};
  const Descriptor output = pipe_->open_for_child();
  try {
    const Descriptor file =
        plan.standard_output.empty() ? Descriptor() : Descriptor::create(plan.standard_output);
    child_ = std::make_unique<Child>(
        loop, plan.words, plan.environment,
        Streams{plan.standard_output.empty() ? output.get() : file.get(), output.get()},
        target.entry.working_directory);
    ladder_ = std::make_unique<StopLadder>(child_->id(), observer_->probe(), target.entry.ending);
  } catch (const std::system_error& error) {
    if (!target.is_plain() || is_shortage(error)) throw;
    why_not_started_ = fmt::format(
        "{}; check its working directory, and that its #! line names a program and does not end in CRLF",
        error.what());
    has_ended_ = true;
  }
}

Launch::~Launch() { remove_folder(place_.folder); }

void Launch::name_tmpdir_in(Environment& environment, std::optional<ScratchFolder>& tmpdir_of_run) {
  const PrivateTmpdir& wanted = request_.target->tmpdir;
  std::optional<ScratchFolder>& folder = wanted.is_of_whole_run ? tmpdir_of_run : own_tmpdir_;
  for (const std::string& name : wanted.variables) {
    if (!folder) folder.emplace();
    environment[name] = folder->short_path();
  }
}

std::size_t Launch::read_events() {
  if (!framework_log_) {
    const std::string events = listener_ ? listener_->read_available() : "";
    if (!events.empty()) observer_->read_events(events, seconds());
    return events.size();
  }
  // In pieces, since it holds all that a test printed, and only up to where it ends now.
  const std::size_t first = log_bytes_read_;
  for (const std::size_t end = framework_log_->size(); log_bytes_read_ < end;) {
    const std::string events = framework_log_->read_at(log_bytes_read_, plenty_of_output);
    if (events.empty()) break;
    log_bytes_read_ += events.size();
    observer_->read_events(events, seconds());
  }
  return log_bytes_read_ - first;
}

// Without the probe, each rank opens the framework's log or connects for itself.
std::size_t Launch::look_for_other_ranks() {
  if (log_opens_ && log_opens_->so_far() > 1) observer_->note_several_processes();
  if (!listener_ || !is_wrapped(request_)) return 0;
  std::size_t bytes_read = 0;
  for (const auto& [connection, bytes] : listener_->read_later_connections()) {
    observer_->read_later_stream(connection, bytes);
    bytes_read += bytes.size();
  }
  return bytes_read;
}

std::size_t Launch::read_output(std::span<char> buffer) {
  const std::string_view output = pipe_->read_available(buffer);
  if (!output.empty()) observer_->read_output(output, seconds());
  if (observer_->timeline().current_phase_number() == 0 && is_deadly_signal_loop(output)) kill_group(id());
  const std::size_t event_bytes = read_events();
  return output.size() + event_bytes + look_for_other_ranks();
}

// All that the pipe held at the call. A test, or what it left behind, may write for ever.
void Launch::read_all_output(std::span<char> buffer) {
  constexpr int most_reads = 16;
  for (int reads = 0; reads < most_reads && read_output(buffer) > 0; ++reads) {
  }
}

std::optional<Pace> Launch::pace() const {
  const Timeline& timeline = observer_->timeline();
  if (has_ended_ || ladder_->has_begun() || observer_->probe().dying_since ||
      !observer_->runs_batch_in_order())
    return std::nullopt;
  const ProcessOutcome& so_far = timeline.outcome();
  const bool is_in_test = timeline.finished_runs() < so_far.runs.size();
  return Pace{so_far.runs.size(), so_far.startup_seconds, seconds() - so_far.startup_seconds,
              is_in_test ? seconds() - timeline.phase_began() : 0};
}

bool Launch::has_strayed() const { return selects_by_stride_ && observer_->timeline().ran_other_tests(); }

std::vector<TestIndex> Launch::hand_over(std::size_t count, std::span<char> buffer) {
  std::vector<TestIndex>& tests = request_.batch.tests;
  // The probe looks for the file at the end of the first test whose end has not been read here.
  const auto at_least_up_to_that = [&](std::size_t kept) {
    read_all_output(buffer);
    return std::clamp(observer_->timeline().finished_runs() + 1, kept, tests.size());
  };
  std::size_t kept = at_least_up_to_that(tests.size() - count);
  if (kept == tests.size()) return {};
  try {
    write_file_atomically(place_.folder / probe::narrower_filter_name,
                          narrower_filter_for(*request_.target, std::span(tests).first(kept)));
  } catch (const std::system_error&) {
    return {};  // it then runs them itself
  }
  kept = at_least_up_to_that(kept);
  std::vector<TestIndex> given(tests.begin() + static_cast<std::ptrdiff_t>(kept), tests.end());
  observer_->keep_first_tests(kept);
  tests.resize(kept);
  tests_handed_over_ += given.size();
  return given;
}

bool Launch::attend(std::span<char> buffer) {
  if (!child_) return false;
  // Asked first, so that all it wrote is in the pipe when that is read.
  const bool has_exited = child_->ending().has_value();
  const std::size_t bytes_read = read_output(buffer);
  if (has_exited) {
    has_ended_ = !awaits_late_output();
    read_all_output(buffer);
  } else if (ladder_->has_begun() || observer_->probe().dying_since) {
    ladder_->climb(seconds());
    has_ended_ = ladder_->has_given_up();
  } else if (has_strayed()) {
    interrupt(true);
  } else {
    enforce_limits();
  }
  return bytes_read >= plenty_of_output;
}

// A plain program's output may pass through a child, such as tee. ctest waits for as long as any holds the
// pipe, which a daemon does for ever.
bool Launch::awaits_late_output() {
  const Target& target = *request_.target;
  if (!target.is_plain() || ladder_->has_begun() || !pipe_->has_writers()) return false;
  const EndingRules& rules = target.entry.ending;
  const bool is_judged_by_output =
      !rules.pass_patterns.empty() || !rules.fail_patterns.empty() || !rules.skip_patterns.empty();
  const double patience = is_judged_by_output && !target.may_start_servers ? 10 : 1;
  if (!exited_at_) exited_at_ = seconds();
  return seconds() - *exited_at_ < std::min(patience, current_limit());
}

void Launch::enforce_limits() {
  if (const auto matched_at = observer_->timeout_matched_at()) {
    const double limit = request_.target->entry.ending.seconds_after_match;
    if (limit > 0) enforce_limit(limit, *matched_at);
  } else {
    // A case's time may hold the program's start-up.
    const Target& target = *request_.target;
    enforce_limit(current_limit(), observer_->timeline().phase_began() +
                                       (target.reports_in_output() ? target.startup_seconds : 0));
  }
}

// A crash whose frames are slow to name is no timeout, and a report that is cut would get another id.
void Launch::enforce_limit(double limit, double counted_from) {
  constexpr double seconds_from_report_to_death = 1;
  const double overdue = seconds() - counted_from - limit;
  if (overdue <= 0) return;
  if (observer_->is_writing_a_report()) spared_until_ = seconds() + seconds_from_report_to_death;
  if (seconds() > spared_until_ || overdue > seconds_for_last_steps) begin_stopping(TimedOut{limit});
}

double Launch::current_limit() const {
  const Timeline& timeline = observer_->timeline();
  if (!timeline.last_phase().is_any_test() && !timeline.outcome().has_several_processes)
    return limits_.startup_seconds;
  return test_seconds_for(*request_.target, limits_);
}

void Launch::interrupt(bool at_once) {
  if (has_ended_) return;
  if (!ladder_->has_begun())
    begin_stopping(observer_->probe().dying_since ? std::nullopt : std::optional<Ending>(Interrupted{}));
  ladder_->hurry(at_once, seconds());
}

void Launch::begin_stopping(std::optional<Ending> cause) {
  stopped_for_ = cause;
  observer_->timeline().freeze();
  ladder_->begin(cause && std::holds_alternative<TimedOut>(*cause), seconds());
}

void Launch::end_leftovers(const OrphanReaper& reaper) {
  const bool spares_servers =
      request_.target->may_start_servers && request_.batch.purpose != Purpose::list && !ladder_->has_begun();
  for (const Orphan& orphan : reaper.living()) {
    const std::string place = variable_of_process(orphan.id, probe::place_variable).value_or("");
    std::string_view phase = place;
    const bool has_mark = consume(phase, place_.mark);
    if (!has_mark && orphan.group != id()) continue;
    if (spares_servers && !is_symbolizer(orphan.name)) {
      servers_reports_.emplace(place_.folder);
      continue;
    }
    if (!is_symbolizer(orphan.name) && !ladder_->has_begun()) {
      observer_->note_leftover(orphan.name, has_mark ? parse_integer<std::size_t>(phase) : std::nullopt);
    }
    OrphanReaper::end(orphan);
  }
  if (!has_left_servers()) kill_group(id());
}

ProcessOutcome Launch::finish(const OrphanReaper& reaper) {
  if (!child_) {
    constexpr int command_not_found = 127;
    return {.process = request_.process,
            .ending = Exited{command_not_found},
            .stop = Stop::after_last_test,
            .runs = {{.test = request_.batch.tests.front(),
                      .status = Status::failed,
                      .leak_check = LeakCheck::done,
                      .message = why_not_started_}}};
  }
  end_leftovers(reaper);
  return observer_->finish(stopped_for_.value_or(child_->ending().value_or(ending_of_killed())), id(),
                           seconds());
}

Progress::Running Launch::activity() const {
  const Timeline& timeline = observer_->timeline();
  const Target& target = *request_.target;
  const Phase phase = timeline.last_phase();
  const double since = seconds() - timeline.phase_began();
  if (target.is_plain()) return {target.name, since};
  if (phase.kind == Phase::Kind::test) {
    return {test_id(target.name, target.tests[timeline.outcome().runs[phase.index].test].name), since};
  }
  if (request_.batch.purpose == Purpose::list) return {target.name + " is listing its tests", since};
  if (phase.kind == Phase::Kind::start_up) return {target.name + " is starting", since};
  return {fmt::format("{} is {}", target.name, describe(timeline.place_of(phase))), since};
}

}  // namespace sanrun
