// The table of subcommands, in the order in which help shows them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace sanrun {

struct NamedCommand {
  std::string name;
  std::string description;
  std::unique_ptr<Command> command;
};

std::vector<NamedCommand> all_commands();

}  // namespace sanrun
