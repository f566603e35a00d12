// summary.md: the first few of everything that needs a look, with what gates on top and the rest folded.
#pragma once

#include <cstddef>
#include <string>

#include "journal/results.hpp"
#include "report/rerun.hpp"

namespace sanrun {

// A pull request comment holds 65,536 characters, and whoever posts it may add some.
inline constexpr std::size_t largest_summary = 60'000;

// Only the verdict and the counts are there even if they take more than `most_bytes`.
std::string summary_markdown(const Results& results, const Reruns& reruns, std::size_t most_bytes);

}  // namespace sanrun
