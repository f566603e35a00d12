// What report.html shows where its script does not run, as under Jenkins. The page's styles may be blocked
// too, so this is markup that reads well bare. The script removes it.
#pragma once

#include <string>

#include "journal/results.hpp"
#include "report/rerun.hpp"

namespace sanrun {

// The verdict, the problems, the findings and the red tests, each up to a limit.
std::string plain_page(const Results& results, const Reruns& reruns);

}  // namespace sanrun
