// sanrun's command line as plain values, from which the man page and the completions are written.
#pragma once

#include <string>
#include <vector>

namespace sanrun {

struct ParameterHelp {
  std::vector<std::string> names;  // with their dashes; none for an operand
  std::string placeholder;         // empty for a flag that takes no value
  std::string help;
  bool repeats = false;
  bool is_required = false;
};

struct Example {
  std::string purpose;
  std::string command_line;
};

struct CommandHelp {
  std::string name;
  std::string description;
  std::vector<ParameterHelp> flags;
  std::vector<ParameterHelp> operands;
  std::vector<Example> examples;
};

struct Interface {
  std::string version;
  CommandHelp program;
  std::vector<CommandHelp> commands;
};

std::string man_page(const Interface& interface);
std::string bash_completion(const Interface& interface);
std::string zsh_completion(const Interface& interface);
std::string fish_completion(const Interface& interface);

}  // namespace sanrun
