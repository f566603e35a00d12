// The flags that shape the tests' environment, for every command that starts a test binary.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "host/environment_request.hpp"

namespace sanrun {

struct Plan;

struct EnvironmentFlags {
  std::vector<std::string> suppressions;
  std::vector<std::string> assignments;
  std::optional<std::string> rocm;
  std::optional<Environment> inherited;  // in place of sanrun's own

  void declare(Flags& flags);
  void adopt(const Plan& plan);
  // Throws UsageError for a malformed --env.
  EnvironmentRequest request() const;
  // Flags that give the same environment from another shell and folder.
  std::vector<std::string> as_words() const;
  // The same where a suite or CTest sets variables, which must beat what is inherited and lose to --env:
  // `command` with these flags, behind an `env` that restores this folder and the `variables`.
  std::vector<std::string> around(const std::vector<std::string>& command,
                                  std::set<std::string> variables) const;
};

}  // namespace sanrun
