// Runs a few short commands to their end, under a time limit, outside any run of tests.
#pragma once

#include <exception>
#include <string>
#include <vector>

#include "model/environment.hpp"
#include "os/descendants.hpp"

namespace sanrun {

struct ExternalCommand {
  std::vector<std::string> words;
  Environment variables;
};

struct CommandResult {
  Ending ending;
  std::string output;  // the end of stdout and stderr
};

// A signal asked sanrun to stop. The children have been killed.
struct StoppedBySignal : std::exception {
  explicit StoppedBySignal(int number) : signal(number) {}
  int signal;
};

// One that overruns is killed and not waited for, since a hung GPU can keep it from ever ending.
// Throws StoppedBySignal, or std::system_error if one cannot start.
std::vector<CommandResult> run_commands(const std::vector<ExternalCommand>& commands, double seconds_each);

std::vector<std::string> words_to_run(const std::string& shell_script);

// Words that give LD_PRELOAD this value for the program that follows them, and for none before it.
std::vector<std::string> words_to_preload(const std::string& libraries);

}  // namespace sanrun
