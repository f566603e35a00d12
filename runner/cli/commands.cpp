#include "cli/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "app/commands.hpp"
#include "text/printable.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

int print_suppress(const Settings& settings) {
  if (!settings.has(setting::check)) {
    std::cout << draft_suppressions(settings);
    return exit_code::passed;
  }
  const RuleComplaints complaints = check_suppressions(settings);
  for (const std::string& line : complaints.lines) std::cout << printable_line(line) << '\n';
  std::cout << fmt::format(
      "{}, {}{}\n", count_of(complaints.rules, "rule"), count_of(complaints.lines.size(), "complaint"),
      settings.has(setting::folders) ? "" : "; give a result folder to find unused ones");
  if (complaints.has_malformed_line) return exit_code::usage;
  return complaints.lines.empty() ? exit_code::passed : exit_code::failed;
}

int print_env(const Settings& settings) {
  for (const auto& [name, value] : environment_for_shell(settings))
    fmt::print("export {}={}\n", name, shell_word(value));
  return exit_code::passed;
}

std::vector<const Setting*> rows_of(Commands one, bool are_operands) {
  std::vector<const Setting*> rows;
  for (const Setting& row : all_settings()) {
    if ((row.commands & one) != 0 && row.is_operand() == are_operands)
      rows.insert(std::ranges::upper_bound(rows, row.group, {}, &Setting::group), &row);
  }
  return rows;
}

}  // namespace

std::vector<const Setting*> Subcommand::flags() const { return rows_of(id, false); }
std::vector<const Setting*> Subcommand::operands() const { return rows_of(id, true); }

Subcommand program() {
  return {command::none, "sanrun",
          "Runs sanitized tests in isolated batches, and pins each report on its test."};
}

std::vector<Subcommand> all_commands() {
  return {
      {command::run,
       "run",
       "Run the selected tests and write a result folder",
       run_tests,
       {{"Run a binary's tests, and write sanrun-out/", "sanrun run build/gemm-test"},
        {"Take the second of four shards, and pass the binary an argument",
         "sanrun run --shard 2/4 build/gemm-test -- --size 64"},
        {"Run the tests that ctest -L quick would run", "sanrun run --ctest build -L quick"}}},
      {command::list,
       "list",
       "Print the selected tests' names",
       print_list,
       {{"See what a filter selects", "sanrun list --filter 'Gemm.*' build/gemm-test"}}},
      {command::plan,
       "plan",
       "Show how the selected tests split into shards",
       print_plan,
       {{"Find the number of shards that end in 20 minutes",
         "sanrun plan --timings sanrun-out --target-time 20m build/gemm-test"}}},
      {command::merge,
       "merge",
       "Join the result folders of shards, and check that none is missing",
       merge_folders,
       {{"Get one verdict from all shards", "sanrun merge shard-* --out merged"},
        {"Fail only on what last night's run did not have",
         "sanrun merge shard-* --out merged --baseline nightly"}},
       "merge takes nothing after --; see sanrun merge --help"},
      {command::report,
       "report",
       "Write the reports of a result folder again, and print its summary",
       report_folder,
       {{"Read a result folder from another machine", "sanrun report sanrun-out"}},
       "report takes nothing after --; see sanrun report --help"},
      {command::rerun,
       "rerun",
       "Run a result folder's failures again, and say what is fixed",
       rerun_tests,
       {{"Run a CI job's failures with the binaries in build/", "sanrun rerun sanrun-out --root build"},
        {"Stop at one finding in a debugger", "sanrun rerun sanrun-out --finding 9f2c41d07be3 --gdb"},
        {"Find what breaks a test that passes alone", "sanrun rerun sanrun-out --test Gemm.Split --bisect"}},
       "rerun takes nothing after --: the binaries get the arguments that they had"},
      {command::suppress,
       "suppress",
       "Draft suppression rules for a result folder's findings, or judge a file of rules",
       print_suppress,
       {{"Accept the findings of a run", "sanrun suppress sanrun-out >>known.supp"},
        {"Find rules that are malformed, unused or too broad",
         "sanrun suppress --check known.supp sanrun-out"}}},
      {command::parse,
       "parse",
       "Print the findings in saved logs",
       print_parse,
       {{"Find the bugs in a saved CI log", "sanrun parse job.log"}}},
      {command::doctor,
       "doctor",
       "Say whether this machine can run the binaries, and what to mend",
       print_doctor,
       {{"Check that the tests would get a GPU and ASan's checks",
         "sanrun doctor --require gpu,asan build/gemm-test"}}},
      {command::env,
       "env",
       "Print a test binary's environment, for eval",
       print_env,
       {{"Give this shell the tests' environment", R"sh(eval "$(sanrun env build/gemm-test)")sh"}},
       "env runs nothing; use sanrun exec -- COMMAND..."},
      {command::exec,
       "exec",
       "Run the command after -- in a test binary's environment",
       exec_in_environment,
       {{"Debug a binary in the tests' environment",
         "sanrun exec --for build/gemm-test -- gdb build/gemm-test"}}},
  };
}

}  // namespace sanrun
