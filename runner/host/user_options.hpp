// The sanitizer options that the user set, gathered from the variables and the files that they include.
#pragma once

#include <string_view>

#include "host/environment_request.hpp"
#include "sanitizer/options.hpp"

namespace sanrun {

// Merged key by key, --env over what is inherited, with absolute paths. Throws UsageError.
// An include whose path holds %b stays as it is unless `binary_name` is given.
OptionsByTool user_options(const EnvironmentRequest& request, std::string_view binary_name = {});

}  // namespace sanrun
