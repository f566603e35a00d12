#include "cli/commands.hpp"

namespace sanrun {

// Each is defined in the file of its name.
std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_list_command();
std::unique_ptr<Command> make_report_command();
std::unique_ptr<Command> make_parse_command();
std::unique_ptr<Command> make_doctor_command();
std::unique_ptr<Command> make_env_command();
std::unique_ptr<Command> make_exec_command();

std::vector<NamedCommand> all_commands() {
  std::vector<NamedCommand> commands;
  commands.push_back({"run", "Run the selected tests and write a result folder", make_run_command()});
  commands.push_back({"list", "Print the selected tests' names", make_list_command()});
  commands.push_back(
      {"report", "Write the reports of a result folder again, and print its summary", make_report_command()});
  commands.push_back({"parse", "Print the findings in saved logs", make_parse_command()});
  commands.push_back(
      {"doctor", "Say whether this machine can run the binaries, and what to mend", make_doctor_command()});
  commands.push_back({"env", "Print a test binary's environment, for eval", make_env_command()});
  commands.push_back(
      {"exec", "Run the command after -- in a test binary's environment", make_exec_command()});
  return commands;
}

}  // namespace sanrun
