// The flags that select CTest's tests.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "ctest/entries.hpp"
#include "plan/resources.hpp"

namespace sanrun {

struct CtestFlags {
  std::optional<std::string> folder;
  std::optional<std::string> config;
  std::vector<std::string> labels;
  std::vector<std::string> excluded_labels;
  std::optional<std::string> resource_spec_file;

  void declare(Flags& flags);
  // Its folder is empty without --ctest.
  CtestRequest request(const Environment& variables) const;
  // Throws UsageError.
  std::vector<Resource> resources() const;
  // Flags that select the same from another folder.
  std::vector<std::string> as_words() const;
};

}  // namespace sanrun
