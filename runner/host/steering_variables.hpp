// The inherited variables that matter to sanitizers and GPUs. No others are shown or recorded, since result
// folders and logs get uploaded.
#pragma once

#include <string_view>

#include "model/environment.hpp"

namespace sanrun {

bool steers_tests(std::string_view name);
Environment steering_variables(Environment environment);

}  // namespace sanrun
