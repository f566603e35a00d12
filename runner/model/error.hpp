// The exit codes, and the errors that end a command with one.
// A message says what happened, where, and how to mend it.
#pragma once

#include <stdexcept>

namespace sanrun {

namespace exit_code {
inline constexpr int passed = 0;
inline constexpr int failed = 1;
inline constexpr int usage = 2;
inline constexpr int no_verdict = 3;
inline constexpr int signal_base = 128;
}  // namespace exit_code

// The command, a file or the selection is wrong: exit 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The machine cannot do what was asked: exit 3.
class MachineError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace sanrun
