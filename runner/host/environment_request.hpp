// What the user asked of the tests' environment, and the plain readings of it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/environment.hpp"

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

}  // namespace sanrun
