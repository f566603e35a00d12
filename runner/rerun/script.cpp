#include "rerun/script.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frameworks/gtest.hpp"
#include "host/test_environment.hpp"
#include "options/options.hpp"
#include "os/atomic_file.hpp"
#include "os/self.hpp"
#include "plan/fixtures.hpp"
#include "probe/protocol.hpp"
#include "text/hash.hpp"
#include "text/printable.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

// Selects the report's own frame, or else the first whose source is here and is not the system's.
constexpr std::string_view frame_chooser = R"(import os
def choose_frame(wanted, line):
    frames = []
    frame = gdb.newest_frame() if gdb.selected_thread() else None
    while frame and len(frames) < 200:
        if frame.find_sal().symtab:
            frames.append((frame, frame.find_sal().symtab.fullname()))
        frame = frame.older()
    own = [frame for frame, path in frames if os.path.basename(path) == wanted]
    own.sort(key=lambda frame: frame.find_sal().line != line)
    own += [frame for frame, path in frames
            if os.path.exists(path) and not path.startswith("/usr/") and "/googletest/" not in path]
    if own:
        own[0].select()
        gdb.execute("frame")
choose_frame(os.environ["SANRUN_FAULTING_FILE"], int(os.environ["SANRUN_FAULTING_LINE"]))
)";

void append(std::vector<std::string>& words, const std::vector<std::string>& more) {
  words.insert(words.end(), more.begin(), more.end());
}

Environment bare_variables(const BareRun& run) {
  Environment variables = run.target->environment.variables;
  remove_gtest_shard_variables(variables);
  set_common_option(variables, "log_path", "stderr");
  // These two would go on, and UBSan would end with 0.
  if (run.finding != nullptr && (run.finding->tool == Tool::ubsan || run.finding->tool == Tool::tsan)) {
    set_option(variables, options_variable(run.finding->tool), "halt_on_error", "1");
  }
  return variables;
}

Environment counting_variables(const BareRun& run, Allocation stop_at, const std::filesystem::path& list) {
  Environment variables = bare_variables(run);
  variables[std::string(probe::allocations_variable)] =
      fmt::format("{} {} {}", stop_at.bytes, stop_at.number, list.native());
  return with_preload(run.target->environment, variables, "libsanrun-allocations.so");
}

std::string in_its_folder(const Target& target, const std::string& command) {
  return fmt::format("(cd {} && {})", shell_word(target.entry.working_directory.native()), command);
}

std::size_t repetitions_in_one_process(const BareRun& run) {
  // A leak shows only when a process ends.
  constexpr std::size_t most_without_a_limit = 10'000;
  if (!run.target->adapter || !run.target->adapter->traits().repeats) return 1;
  return run.repetitions == Repeats::unlimited ? most_without_a_limit
                                               : std::max<std::size_t>(run.repetitions, 1);
}

std::string until_it_fails(const std::string& command, const BareRun& run, std::size_t each_time) {
  if (run.repetitions <= each_time) return command;
  if (run.repetitions == Repeats::unlimited) return fmt::format("while {}; do :; done; false", command);
  return fmt::format("for _ in $(seq {}); do {} || exit; done", run.repetitions / each_time, command);
}

// A program that has stopped still has a thread.
std::string runs_in_debugger(const BareRun& run) {
  const std::string times = run.repetitions == Repeats::unlimited ? "-1" : std::to_string(run.repetitions);
  return fmt::format(R"(set $left = {}
run
while --$left != 0 && $_thread == 0 && !$_isvoid($_exitcode)
  if $_exitcode != 0
    loop_break
  end
  run
end
)",
                     times);
}

std::string comment(const std::string& text) { return fmt::format("# {}\n", printable_line(text)); }

std::vector<std::string> breakpoints_for(const BareRun& run) {
  if (run.finding == nullptr)
    return run.status == Status::crashed ? std::vector<std::string>{"break _exit"}
                                         : std::vector<std::string>();
  if (!is_leak(*run.finding) || run.finding->line == 0 || run.leaking_allocation) return {};
  return {fmt::format("break '{}':{}", std::filesystem::path(run.finding->file).filename().string(),
                      run.finding->line)};
}

}  // namespace

ScriptWriter::ScriptWriter(const std::vector<Target>& targets, const TimeLimits& limits, Environment restored,
                           std::filesystem::path lasting_folder)
    : targets_(&targets),
      limits_(limits),
      restored_(std::move(restored)),
      folder_(std::move(lasting_folder)) {}

std::filesystem::path ScriptWriter::stored(const std::string& text, const std::string& extension) const {
  std::filesystem::path path = folder_ / fmt::format("{:016x}.{}", stable_hash(text), extension);
  std::filesystem::create_directories(folder_);
  write_file_atomically(path, text);
  return path;
}

std::vector<std::string> ScriptWriter::env_words(const Target& target, const Environment& variables) const {
  const Environment own = inherited_environment();
  std::vector<std::string> words{"env"};
  for (const auto& [name, value] : own) {
    if (!variables.contains(name)) append(words, {"-u", name});
  }
  for (const auto& [name, value] : variables) {
    if (is_options_variable(name) && !target.environment.has_sanitizer && target.environment.binary.is_elf)
      continue;
    const auto before = own.find(name);
    if (before == own.end() || before->second != value || restored_.contains(name) ||
        target.environment.changed.contains(name)) {
      words.push_back(fmt::format("{}={}", name, value));
    }
  }
  return words;
}

std::vector<std::string> ScriptWriter::program_words(const BareRun& run, std::size_t repetitions) const {
  const Target& target = *run.target;
  std::vector<std::string> words{target.path()};
  if (target.is_plain())
    words.insert(words.begin(), target.entry.launcher.begin(), target.entry.launcher.end());
  // `env` would take it for a variable.
  if (contains(words.front(), "=")) words.insert(words.begin(), {"nice", "-n0"});
  if (!target.adapter) {
    append(words, target.arguments.passed_on);
    return words;
  }
  RunRequest request{.arguments = &target.arguments,
                     .all_tests = &target.tests.all(),
                     .names = {run.names.begin(), run.names.end()},
                     .is_everything = run.names.empty(),
                     .repetitions = repetitions,
                     .is_bare = true};
  const std::string selection = target.adapter->invocation(request).selection;
  if (!selection.empty()) request.selection_file = stored(selection, "tests");
  append(words, target.adapter->invocation(request).arguments);
  return words;
}

std::string ScriptWriter::command(const BareRun& run) const {
  const Target& target = *run.target;
  std::vector<std::string> words;
  if (run.status == Status::timeout) {
    const double seconds = test_seconds_for(target, limits_);
    words = {"timeout", "-k", "2", fmt::format("{}", seconds + target.startup_seconds)};
  }
  if (!target.is_plain()) append(words, target.entry.launcher);
  append(words, target.gpu.wrapper);
  append(words, env_words(target, bare_variables(run)));
  // `timeout` limits a process, and not a test.
  const std::size_t each_time = run.status == Status::timeout ? 1 : repetitions_in_one_process(run);
  append(words, program_words(run, each_time));
  std::string text = shell_command(words);
  if (run.status == Status::crashed && run.finding == nullptr && target.framework == Framework::gtest) {
    // The test may have called exit(0). GoogleTest removes this file only if it gets to its end.
    text = fmt::format(
        R"sh(mark=$(mktemp) && TEST_PREMATURE_EXIT_FILE="$mark" {} && ! rm "$mark" 2>/dev/null)sh", text);
  }
  if (target.entry.ending.will_fail && run.finding == nullptr) text = "! " + text;
  return in_its_folder(target, until_it_fails(text, run, each_time));
}

std::string ScriptWriter::fixture_commands(const std::vector<BareRun>& runs, bool is_set_up) const {
  EntryList entries;
  for (const Target& target : *targets_) entries.push_back(&target.entry);
  std::vector<bool> is_run(entries.size());
  for (const BareRun& run : runs) is_run[static_cast<std::size_t>(run.target - targets_->data())] = true;
  std::vector<bool> is_needed = is_run;
  select_fixtures(entries, is_needed);

  std::string text;
  const auto predecessors = predecessors_of(entries);
  std::vector<bool> is_done(entries.size());
  for (bool has_gone_on = true; std::exchange(has_gone_on, false);) {
    for (std::size_t index = 0; index < entries.size(); ++index) {
      if (is_done[index] ||
          !std::ranges::all_of(predecessors[index], [&](std::size_t one) -> bool { return is_done[one]; }))
        continue;
      is_done[index] = has_gone_on = true;
      if (is_run[index] || !is_needed[index] ||
          entries[index]->constraints.fixtures_set_up.empty() == is_set_up)
        continue;
      const Target& target = (*targets_)[index];
      text +=
          comment((is_set_up ? "set-up " : "clean-up ") + target.name) + command({.target = &target}) + "\n";
    }
  }
  return text;
}

std::string ScriptWriter::script(const std::vector<BareRun>& runs) const {
  const std::string before = fixture_commands(runs, true);
  const std::string after = fixture_commands(runs, false);
  if (runs.size() == 1 && after.empty())
    return before + comment(runs.front().title) + command(runs.front()) + "\n";
  std::string text = "failed=0\n" + before;
  for (const BareRun& run : runs) text += comment(run.title) + command(run) + " || failed=1\n";
  return text + after + "test \"$failed\" = 0\n";
}

// Without a launcher, which the debugger would take for the program.
std::vector<std::string> ScriptWriter::debugged_words(const BareRun& run, std::size_t repetitions) const {
  std::vector<std::string> words = program_words(run, repetitions);
  words.erase(words.begin(), std::ranges::find(words, run.target->path().native()));
  return words;
}

double ScriptWriter::seconds_for(const BareRun& run) const {
  const auto tests = static_cast<double>(std::max<std::size_t>(run.names.size(), 1));
  return run.target->startup_seconds + tests * test_seconds_for(*run.target, limits_);
}

std::string ScriptWriter::allocation_listing_script(const BareRun& run, std::uint64_t bytes,
                                                    const std::filesystem::path& list,
                                                    const std::filesystem::path& reports) const {
  Environment variables = counting_variables(run, {.bytes = bytes}, list);
  set_common_option(variables, "log_path", reports.native());
  set_option(variables, options_variable(Tool::lsan), "report_objects", "1");
  if (!run.finding->stacks.empty() &&
      std::ranges::any_of(run.finding->stacks.front().frames, &Frame::is_unseen_by_rules))
    set_common_option(variables, "fast_unwind_on_malloc", "0");
  std::vector<std::string> words = env_words(*run.target, variables);
  append(words, debugged_words(run, 1));
  return fmt::format("{}{}\n{}", fixture_commands({run}, true),
                     in_its_folder(*run.target, shell_command(words)), fixture_commands({run}, false));
}

// A runtime that aborts has printed its report, and has the faulting frame still on its stack. That needs
// none of the runtime's own symbols, which a stripped one lacks.
std::string ScriptWriter::debugger_script(const BareRun& run, const std::filesystem::path& debugger,
                                          const Relocation& relocation) const {
  const Target& target = *run.target;
  Environment variables =
      run.leaking_allocation ? counting_variables(run, *run.leaking_allocation, {}) : bare_variables(run);
  set_common_option(variables, "detect_leaks", "0");
  set_common_option(variables, "abort_on_error", "1");
  std::vector<std::string> commands{"set breakpoint pending on",
                                    "set exec-wrapper " + shell_command(env_words(target, variables))};
  if (!relocation.from().empty()) {
    commands.push_back(shell_command({"set", "substitute-path", relocation.from(), relocation.to()}));
  }
  constexpr std::size_t most_in_one_process = 1'000'000'000;
  const std::size_t each_time =
      repetitions_in_one_process(run) > 1 ? std::min(run.repetitions, most_in_one_process) : 1;
  const bool runs_again = run.repetitions > 1 && each_time == 1;
  // The breakpoint for a test that exits would stop the first run that passes.
  if (!runs_again || run.finding != nullptr) append(commands, breakpoints_for(run));
  commands.push_back(runs_again ? "source " + stored(runs_in_debugger(run), "gdb").string() : "run");
  append(commands, {"source " + stored(std::string(frame_chooser), "py").string()});

  const std::string file = std::filesystem::path(run.finding != nullptr ? run.finding->file : "").filename();
  // The wrapper is quoted for this shell.
  std::vector<std::string> words{
      "env",
      "-u",
      "LD_PRELOAD",
      "SHELL=/bin/sh",
      "SANRUN_FAULTING_FILE=" + file,
      fmt::format("SANRUN_FAULTING_LINE={}", run.finding != nullptr ? run.finding->line : 0),
      debugger,
      "-q"};
  for (const std::string& line : commands) append(words, {"-ex", line});
  words.emplace_back("--args");
  append(words, debugged_words(run, each_time));
  if (run.finding == nullptr && target.framework == Framework::gtest)
    words.emplace_back("--gtest_break_on_failure");
  return fmt::format("trap : INT\n{}{}\nstatus=$?\n{}exit $status\n", fixture_commands({run}, true),
                     in_its_folder(target, "exec " + shell_command(words)), fixture_commands({run}, false));
}

}  // namespace sanrun
