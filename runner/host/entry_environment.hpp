// The environment of an entry that brings variables of its own.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "host/test_environment.hpp"
#include "model/entry.hpp"

namespace sanrun {

// Throws UsageError for a value that no program could be given.
Environment changed_by(Environment variables, const std::vector<VariableChange>& changes);

// Thousands of entries may share one program and one set of variables, which are then worked out once.
class EntryEnvironments {
 public:
  struct Prepared {
    TestEnvironment environment;
    std::shared_ptr<const Suppressions> suppressions;  // the entry's options can name further files
  };

  EntryEnvironments(EnvironmentRequest request, const Suppressions& suppressions,
                    std::filesystem::path folder_for_merged_files);

  // Throws as prepare_environment() does.
  const Prepared& of(const Entry& entry);

 private:
  Prepared prepare(const Entry& entry) const;

  EnvironmentRequest request_;
  std::shared_ptr<const Suppressions> suppressions_;
  std::filesystem::path folder_;
  std::map<std::tuple<std::filesystem::path, std::filesystem::path, std::vector<VariableChange>>, Prepared>
      prepared_;
};

}  // namespace sanrun
