// How a failed system call reaches the user.
#pragma once

#include <cerrno>
#include <string>
#include <system_error>

namespace sanrun {

[[noreturn]] inline void throw_errno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

// Its message, and what to do if a disk or a limit is the cause.
std::string with_remedy(const std::system_error& error);

// The machine has run out of descriptors, processes or memory.
bool is_shortage(const std::system_error& error);

// For SIGPIPE and SIGXFSZ.
void fail_writes_instead_of(int signal);

}  // namespace sanrun
