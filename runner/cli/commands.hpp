// The table of subcommands, in the order in which help shows them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/interface.hpp"

namespace sanrun {

struct NamedCommand {
  std::string name;
  std::string description;
  std::unique_ptr<Command> command;
  std::vector<Example> examples;
};

std::vector<NamedCommand> all_commands();

}  // namespace sanrun
