#include "cli/commands.hpp"

namespace sanrun {

// Each is defined in the file of its name.
std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_list_command();
std::unique_ptr<Command> make_plan_command();
std::unique_ptr<Command> make_merge_command();
std::unique_ptr<Command> make_report_command();
std::unique_ptr<Command> make_rerun_command();
std::unique_ptr<Command> make_suppress_command();
std::unique_ptr<Command> make_parse_command();
std::unique_ptr<Command> make_doctor_command();
std::unique_ptr<Command> make_env_command();
std::unique_ptr<Command> make_exec_command();

std::vector<NamedCommand> all_commands() {
  std::vector<NamedCommand> commands;
  commands.push_back(
      {"run",
       "Run the selected tests and write a result folder",
       make_run_command(),
       {{"Run a binary's tests, and write sanrun-out/", "sanrun run build/gemm-test"},
        {"Take the second of four shards, and pass the binary an argument",
         "sanrun run --shard 2/4 build/gemm-test -- --size 64"},
        {"Run the tests that ctest -L quick would run", "sanrun run --ctest build --label quick"}}});
  commands.push_back({"list",
                      "Print the selected tests' names",
                      make_list_command(),
                      {{"See what a filter selects", "sanrun list --filter 'Gemm.*' build/gemm-test"}}});
  commands.push_back({"plan",
                      "Show how the selected tests split into shards",
                      make_plan_command(),
                      {{"Find the number of shards that end in 20 minutes",
                        "sanrun plan --timings sanrun-out --target-time 20m build/gemm-test"}}});
  commands.push_back({"merge",
                      "Join the result folders of shards, and check that none is missing",
                      make_merge_command(),
                      {{"Get one verdict from all shards", "sanrun merge shard-* --out merged"},
                       {"Fail only on what last night's run did not have",
                        "sanrun merge shard-* --out merged --baseline nightly"}}});
  commands.push_back({"report",
                      "Write the reports of a result folder again, and print its summary",
                      make_report_command(),
                      {{"Read a result folder from another machine", "sanrun report sanrun-out"}}});
  commands.push_back(
      {"rerun",
       "Run a result folder's failures again, and say what is fixed",
       make_rerun_command(),
       {{"Run a CI job's failures with the binaries in build/", "sanrun rerun sanrun-out --root build"},
        {"Stop at one finding in a debugger", "sanrun rerun sanrun-out --finding 9f2c41d07be3 --gdb"},
        {"Find what breaks a test that passes alone",
         "sanrun rerun sanrun-out --test Gemm.Split --bisect"}}});
  commands.push_back({"suppress",
                      "Draft suppression rules for a result folder's findings, or judge a file of rules",
                      make_suppress_command(),
                      {{"Accept the findings of a run", "sanrun suppress sanrun-out >>known.supp"},
                       {"Find rules that are malformed, unused or too broad",
                        "sanrun suppress --check known.supp sanrun-out"}}});
  commands.push_back({"parse",
                      "Print the findings in saved logs",
                      make_parse_command(),
                      {{"Find the bugs in a saved CI log", "sanrun parse job.log"}}});
  commands.push_back({"doctor",
                      "Say whether this machine can run the binaries, and what to mend",
                      make_doctor_command(),
                      {{"Check that the tests would get a GPU and ASan's checks",
                        "sanrun doctor --require gpu,asan build/gemm-test"}}});
  commands.push_back(
      {"env",
       "Print a test binary's environment, for eval",
       make_env_command(),
       {{"Give this shell the tests' environment", R"sh(eval "$(sanrun env build/gemm-test)")sh"}}});
  commands.push_back({"exec",
                      "Run the command after -- in a test binary's environment",
                      make_exec_command(),
                      {{"Debug a binary in the tests' environment",
                        "sanrun exec --for build/gemm-test -- gdb build/gemm-test"}}});
  return commands;
}

}  // namespace sanrun
