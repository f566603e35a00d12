// A finding in words. The result holds the report's own bytes: escape it for wherever it goes.
#pragma once

#include <string>
#include <string_view>

#include "model/finding.hpp"

namespace sanrun {

// Without parameters and template arguments, which can fill a screen.
std::string short_function(const std::string& function);
// "src/workspace.cpp:31", or the module and the offset.
std::string frame_place(const Frame& frame);

// One line, such as "memory-leak of 64 bytes in make_workspace at src/workspace.cpp:31".
std::string describe(const Finding& finding);

// Numbered lines, each behind `indent`.
std::string format_source(const SourceLines& source, int marked_line, std::string_view indent);

// Whole lines, each behind `indent`: the stacks with the frames outside the user's code folded, and then
// the hint for a likely false alarm.
std::string format_stacks(const Finding& finding, std::string_view indent);

// A message that holds the stacks of a crash or a hang, with those shown in the same way.
std::string with_stacks_folded(std::string_view message);

}  // namespace sanrun
