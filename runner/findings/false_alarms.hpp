// Reports that often come from how a program was built, not from a bug in it.
#pragma once

#include <string_view>

#include "model/finding.hpp"

namespace sanrun {

// One line that names the option which turns the check off; empty for any other finding.
std::string_view hint_for(const Finding& finding);

}  // namespace sanrun
