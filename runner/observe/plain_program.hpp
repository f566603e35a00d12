// What the end of a plain program means for its one test, whose findings are already pinned.
#pragma once

#include "observe/ending_watch.hpp"
#include "observe/report_pinner.hpp"
#include "observe/timeline.hpp"

namespace sanrun {

// `has_surely_started`: its sanitizer got through its start-up, so no later failure is the machine's.
// `chose_success`: the program itself, with no wrapper around it, was seen to exit with 0.
void conclude_plain_program(Timeline& timeline, ReportPinner& reports, EndingWatch& watch,
                            bool has_surely_started, bool chose_success);

}  // namespace sanrun
