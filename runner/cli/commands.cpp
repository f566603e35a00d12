#include "cli/commands.hpp"

namespace sanrun {

// Each is defined in the file of its name.

std::vector<NamedCommand> all_commands() {
  std::vector<NamedCommand> commands;
  return commands;
}

}  // namespace sanrun
