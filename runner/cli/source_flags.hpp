// The flags that say where the tests come from: binaries, a suite, CTest, and the files that sort them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/ctest_flags.hpp"
#include "engine/target.hpp"
#include "suite/plan.hpp"

namespace sanrun {

struct SourceFlags {
  PlanRequest request;
  CtestFlags ctest;
  std::vector<std::string> entries;

  void declare(Flags& flags);

  // These throw UsageError.
  Plan plan(const std::vector<std::string>& arguments, const Environment& variables,
            const std::optional<std::string>& gpus) const;
  void keep_named_entries(std::vector<Target>& targets) const;

  // Whether a binary's path and arguments are not enough to run it again.
  bool shapes_entries() const { return request.has_files() || ctest.folder; }
  // Flags that give the same entries, whatever the variables for the category and the GPU say.
  std::vector<std::string> as_words(const Plan& made) const;
};

}  // namespace sanrun
