// The table of subcommands, in the order in which help shows them.
#pragma once

#include <string>
#include <vector>

#include "settings/settings.hpp"

namespace sanrun {

struct Example {
  std::string purpose;
  std::string command_line;
};

struct Subcommand {
  Commands id;
  std::string name;
  std::string description;
  int (*execute)(const Settings&);  // returns the exit code
  std::vector<Example> examples;
  std::string refusal_of_arguments;  // if it takes no words after "--"

  // Its rows of the settings table, in the order of its help.
  std::vector<const Setting*> flags() const;
  std::vector<const Setting*> operands() const;
};

// sanrun itself, before a subcommand is named.
Subcommand program();

std::vector<Subcommand> all_commands();

// These print what `app` gives them. Each is defined in the file of its command's name.
int print_list(const Settings& settings);
int print_plan(const Settings& settings);
int print_parse(const Settings& settings);
int print_doctor(const Settings& settings);

// What the build installs, from this table and that of the settings.
std::string man_page();
std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

}  // namespace sanrun
