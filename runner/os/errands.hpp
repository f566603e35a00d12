// Runs a few short commands to their end, under a time limit, outside any run of tests.
#pragma once

#include <exception>
#include <string>
#include <vector>

#include "model/environment.hpp"
#include "model/outcome.hpp"

namespace sanrun {

struct Errand {
  std::vector<std::string> words;
  Environment variables;
};

struct ErrandResult {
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
std::vector<ErrandResult> run_errands(const std::vector<Errand>& errands, double seconds_each);

}  // namespace sanrun
