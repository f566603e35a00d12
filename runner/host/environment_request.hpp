// What the user asked of the tests' environment, and the plain readings of it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/environment.hpp"
#include "options/options.hpp"

namespace sanrun {

struct EnvironmentRequest {
  Environment inherited;
  Environment overrides;  // --env
  std::optional<std::filesystem::path> rocm;
  std::vector<std::string> suppressions;  // files, or names of shipped sets
};

// The inherited variables with the overrides on top. Sanitizer options are merged by user_options().
Environment user_variables(const EnvironmentRequest& request);

// The path of named_rocm_tree().
std::optional<std::filesystem::path> rocm_tree(const EnvironmentRequest& request);

// The overrides, and whatever is inherited that shapes a sanitized run, with absolute paths.
Environment portable_overrides(const EnvironmentRequest& request);

// The inherited variables that matter to sanitizers and GPUs. No others are shown or recorded, since result
// folders and logs get uploaded.
bool steers_tests(std::string_view name, std::string_view value);
Environment steering_variables(Environment environment);

// The sanitizer options that the user set, gathered from the variables and the files that they include.
// Merged key by key, --env over what is inherited, with absolute paths. Throws UsageError.
// An include whose path holds %b stays as it is unless `binary_name` is given.
OptionsByTool user_options(const EnvironmentRequest& request, std::string_view binary_name = {});

}  // namespace sanrun
