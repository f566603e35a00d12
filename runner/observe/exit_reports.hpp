// A report that comes as the process exits, such as one of a thread that nobody joined, may still show in its
// stacks which test it is of.
#pragma once

#include <cstddef>
#include <vector>

#include "model/outcome.hpp"
#include "model/test_list.hpp"

namespace sanrun {

// The positions of the runs whose body the first such stack passes through. A test's instances share one.
std::vector<std::size_t> runs_shown_by(const Finding& finding, const std::vector<TestRun>& runs,
                                       const TestList& tests);

}  // namespace sanrun
