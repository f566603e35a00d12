// The messages with which a sanitizer, or the loader before it, gives up. None is a bug in the test.
#pragma once

#include <optional>
#include <string_view>

#include "model/advice.hpp"

namespace sanrun {

std::optional<ToolFailure> startup_failure_in(std::string_view line);
std::optional<ToolFailure> leak_check_failure_in(std::string_view line);
// For a log of DEADLYSIGNAL lines and no report.
ToolFailure endless_signal_failure();

}  // namespace sanrun
