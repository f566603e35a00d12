// The flags that shape the tests' environment, for every command that starts a test binary.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "host/environment_request.hpp"

namespace sanrun {

struct EnvironmentFlags {
  std::vector<std::string> suppressions;
  std::vector<std::string> assignments;
  std::optional<std::string> rocm;

  void declare(Flags& flags);
  // Throws UsageError for a malformed --env.
  EnvironmentRequest request() const;
  // Flags that give the same environment from another shell and folder.
  std::vector<std::string> as_words() const;
};

}  // namespace sanrun
