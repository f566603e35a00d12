#include "app/rerun_modes.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "app/messages.hpp"
#include "app/shell_environment.hpp"
#include "blame/bisection.hpp"
#include "gate/gate.hpp"
#include "model/error.hpp"
#include "os/commands.hpp"
#include "os/own_process.hpp"
#include "os/paths.hpp"
#include "os/self.hpp"
#include "rerun/changes.hpp"
#include "rerun/leaking_allocation.hpp"
#include "results/fold.hpp"
#include "text/printable.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

// One execution, held in memory.
class Round : public EventSink {
 public:
  Round(const RerunSetup& setup, Session& session, EventSink* watcher = nullptr) : watcher_(watcher) {
    events.emplace_back(setup.start(session));
    session.record_selection(*this);
    session.execute(*this);
    Fold fold;
    for (const Event& event : events) fold.add(event);
    results = std::move(fold).finish();
  }

  void record(const Event& event) final { events.push_back(event); }
  void tick(const Progress& progress) final {
    if (watcher_ != nullptr) watcher_->tick(progress);
  }
  bool is_red() const { return gate_of(results).verdict == RunVerdict::failed; }

  std::vector<Event> events;
  Results results;

 private:
  EventSink* watcher_;
};

Results trial(const RerunSetup& setup, Session& session) {
  session.execution.result_folder = session.selection.scratch.path() / "trials";
  std::filesystem::create_directories(session.execution.result_folder / result_file::logs);
  Round round(setup, session);
  if (session.stop_signal() != 0) throw StoppedBySignal(session.stop_signal());
  return std::move(round.results);
}

void remove_logs(const Round& round, const std::filesystem::path& folder) {
  for (const auto& [number, process] : round.results.processes) {
    if (!process.log.empty()) std::filesystem::remove(folder / process.log);
  }
}

// For commands that are run after sanrun has gone.
std::unique_ptr<RerunSetup> lasting_setup(RerunRequest request) {
  request.lasting_folder = cache_folder(inherited_environment()) / "suppressions";
  auto setup = std::make_unique<RerunSetup>(std::move(request));
  for (const std::string& warning : setup->warnings()) spdlog::warn(printable_line(warning));
  return setup;
}

// A leak whose pointer the victim drops is charged to the test that allocated it.
bool shows_again(const Results& earlier, const Case& one, const Results& now) {
  const TestResult& victim = earlier.tests[*one.subject];
  const bool was_dropped =
      one.finding != nullptr && !earlier.finding(one.finding->id)->allocated_during.empty();
  if (was_dropped) return now.finding(one.finding->id) != nullptr;
  return std::ranges::any_of(now.tests, [&](const TestResult& test) {
    return test.name() == victim.name() &&
           now.binaries[test.binary()].name == earlier.binaries[victim.binary()].name &&
           is_red(test.status());
  });
}

// False if it does not fail.
bool bisect_one(RerunRequest request, Case one) {
  const Results& earlier = *request.earlier;
  request.cases = {one};
  const auto setup = lasting_setup(request);
  const auto session = setup->session();
  session->begin_without_folder();
  session->execution.is_trial = true;
  Terminal terminal;
  const std::string victim = printable_line(earlier.id_of(earlier.tests[*one.subject]));
  const std::vector<TestIndex> suspects(one.company.begin(), one.company.end() - 1);
  terminal.write(fmt::format("Bisecting the {} before {}\n", count_of(suspects.size(), "test"), victim));

  const auto causes = find_causes(suspects, [&](std::vector<TestIndex> tests) {
    tests.push_back(*one.subject);
    setup->give_batches(*session, {tests});
    const Results now = trial(*setup, *session);
    for (const ProblemResult& result : now.problems) {
      if (result.problem.kind == ProblemSeen::Kind::no_verdict && !result.is_gap_in_witnesses)
        throw MachineError(message_for(result.problem, {}));
    }
    const bool fails = shows_again(earlier, one, now);
    terminal.write(
        fmt::format("  after {}: {}\n", count_of(tests.size() - 1, "test"), fails ? "red" : "not red"));
    return fails;
  });
  if (!causes) {
    terminal.write(fmt::format(
        "{} does not fail after them every time: it is fixed, or flaky, which --repeat shows\n", victim));
    return false;
  }
  terminal.write(fmt::format("{} fails {}\n", victim, causes->empty() ? "alone" : "after:"));
  for (const TestIndex cause : *causes)
    terminal.write(fmt::format("  {}\n", printable_line(earlier.id_of(earlier.tests[cause]))));
  one.company = {};
  one.alone.insert(one.alone.begin(), causes->begin(), causes->end());
  terminal.write("\n" + printable(setup->script_writer(*session).script({setup->bare_run(*session, one)})));
  return true;
}

}  // namespace

int rerun_once(const RerunRequest& request) {
  const RerunSetup setup(request);
  const std::filesystem::path folder = request.settings.text(setting::out);
  RunOutput output(folder, chosen_reports(request.settings));
  const auto session = setup.session();
  session->begin(output);
  session->execution.policy.red_may_be_excused = true;  // by a merge with the earlier run
  setup.give_batches(*session, batches_for(request.cases));
  output.record(setup.start(*session));
  session->record_selection(output);
  session->execute(output);
  const int code = output.finish();
  Terminal().write(
      describe_changes(*request.earlier, request.cases, fold_journal(folder / result_file::journal)));
  return code;
}

// The folder gets the first red round, so that it is never greener than the exit code.
int rerun_repeatedly(const RerunRequest& request, std::size_t rounds) {
  const RerunSetup setup(request);
  const auto session = setup.session();
  RunOutput output(session->execution.result_folder, chosen_reports(request.settings));
  session->begin(output);
  session->execution.policy.retries = 0;
  setup.give_batches(*session, batches_for(request.cases));
  const auto badness = [](const Round& round) {
    return std::pair(round.is_red(), gate_of(round.results).exit_code != exit_code::passed);
  };

  RoundTally tally;
  std::unique_ptr<Round> kept;
  for (std::size_t done = 0; done < rounds && (!kept || !session->is_stopping()); ++done) {
    auto round = std::make_unique<Round>(setup, *session, &output);
    if (!session->is_stopping()) tally.add(round->results);
    if (!kept || badness(*round) > badness(*kept)) std::swap(kept, round);
    if (round) remove_logs(*round, session->execution.result_folder);
  }
  std::get<RunEnded>(kept->events.back()).signal = session->stop_signal();
  for (const Event& event : kept->events) output.record(event);
  const int code = output.finish();
  Terminal().write(tally.describe());
  return code;
}

int print_rerun_commands(RerunRequest request) {
  const auto setup = lasting_setup(std::move(request));
  const auto session = setup->session();
  session->begin_without_folder();
  std::vector<BareRun> runs;
  for (const Case& one : setup->cases()) runs.push_back(setup->bare_run(*session, one));
  fmt::print("{}", setup->script_writer(*session).script(runs));
  return exit_code::passed;
}

int rerun_in_debugger(RerunRequest request) {
  const std::size_t count = request.cases.size();
  request.cases.resize(1);
  const Environment own = inherited_environment();
  std::string script;
  {
    const auto setup = lasting_setup(std::move(request));
    const auto session = setup->session();
    session->begin_without_folder();
    BareRun run = setup->bare_run(*session, setup->cases().front());
    auto debugger = find_program("rocgdb", run.target->environment.variables);
    if (!debugger) debugger = find_program("gdb", own);
    if (!debugger) throw MachineError("--gdb: neither rocgdb nor gdb is on PATH; install one");
    const ScriptWriter writer = setup->script_writer(*session);

    Terminal terminal;
    terminal.write(fmt::format("Debugging {}\n", printable_line(run.title)));
    if (count > 1)
      terminal.write(fmt::format("It is the first of {}; --test or --finding chooses another.\n", count));
    terminal.write("The leak check is off, because it cannot run under a debugger.\n");
    if (run.finding != nullptr && is_leak(*run.finding)) {
      run.leaking_allocation = find_leaking_allocation(writer, run);
      if (run.leaking_allocation) run.repetitions = 1;
      terminal.write(run.leaking_allocation
                         ? "The debugger stops at the allocation that leaked in a run without it.\n"
                         : "A run without the debugger did not show which allocation leaks, so it stops each "
                           "time that the line runs.\n");
    }
    script = writer.debugger_script(run, *debugger, setup->relocation());
  }
  finish_messages(0);
  replace_process_with_shell(script, own);
}

int bisect_failures(RerunRequest request) {
  std::vector<Case> cases = std::exchange(request.cases, {});
  std::erase_if(cases, [](const Case& one) { return !one.subject || one.company.empty(); });
  if (cases.empty())
    throw UsageError("--bisect is for a red test that passes alone, and none is chosen; leave it out");
  bool has_failed = false;
  for (const Case& one : cases) has_failed |= bisect_one(request, one);
  return has_failed ? exit_code::failed : exit_code::passed;
}

}  // namespace sanrun
