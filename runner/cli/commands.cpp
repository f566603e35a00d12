#include "cli/commands.hpp"

namespace sanrun {

// Each is defined in the file of its name.
std::unique_ptr<Command> make_parse_command();

std::vector<NamedCommand> all_commands() {
  std::vector<NamedCommand> commands;
  commands.push_back({"parse", "Print the findings in saved logs", make_parse_command()});
  return commands;
}

}  // namespace sanrun
