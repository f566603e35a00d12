// What the console says after a run: each finding once, then whatever else needs a look, then the counts.
#pragma once

#include <filesystem>
#include <string>

#include "journal/results.hpp"
#include "report/rerun.hpp"

namespace sanrun {

std::string console_summary(const Results& results, const Reruns& reruns, const std::filesystem::path& folder,
                            bool colour);

}  // namespace sanrun
