// Asks CTest for a build folder's tests, and gives them as entries.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/entry.hpp"
#include "model/environment.hpp"
#include "model/error.hpp"

namespace sanrun {

// The labels and names are regular expressions in Perl's syntax.
struct CtestRequest {
  std::filesystem::path folder;
  std::string config;
  std::vector<std::string> labels;           // a test needs a match for each, as with ctest -L
  std::vector<std::string> excluded_labels;  // and for none of these
  std::vector<std::string> names;            // one must match, if any is given
  std::vector<std::string> excluded_names;
  std::vector<std::string> selecting_flags;  // ctest's own, such as "-R" and its value
  std::optional<double> test_seconds;        // for a test with no TIMEOUT; it beats the project's
  Environment variables;                     // for ctest itself
};

// What a folder says about the whole run.
struct CtestNotes {
  std::optional<std::filesystem::path> resource_spec_file;
  std::vector<std::string> warnings;
};

struct NoCtestTestSelected : UsageError {
  using UsageError::UsageError;
};

// With the fixtures that the selected tests need. Throws that, another UsageError or MachineError.
std::vector<Entry> ctest_entries(const CtestRequest& request, CtestNotes& notes);

}  // namespace sanrun
