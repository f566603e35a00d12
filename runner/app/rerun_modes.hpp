// The things that `sanrun rerun` can do with the chosen cases. Each returns the exit code.
#pragma once

#include <cstddef>

#include "app/rerun_setup.hpp"

namespace sanrun {

// These write a result folder.
int rerun_once(const RerunRequest& request);
int rerun_repeatedly(const RerunRequest& request, std::size_t rounds);

// These do not.
int print_rerun_commands(RerunRequest request);
int rerun_in_debugger(RerunRequest request);
int bisect_failures(RerunRequest request);

}  // namespace sanrun
