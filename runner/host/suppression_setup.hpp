// Turns any number of suppression files into one checked file for each tool.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "host/environment_request.hpp"
#include "model/finding.hpp"
#include "model/suppression.hpp"

namespace sanrun {

inline constexpr std::size_t largest_suppression_file_mib = 1;

struct Suppressions {
  std::vector<SuppressionRule> rules;  // each once, where it first appears
  std::vector<std::string> warnings;
  std::set<std::filesystem::path> sources;
  std::map<Tool, std::filesystem::path> merged_files;  // for the tools that have rules
};

// Reads the request's files and those named in the user's sanitizer options. A merged file is named after
// its content, so runs may share the folder, which is made if there are rules.
// Throws UsageError, with the file and line.
Suppressions prepare_suppressions(const EnvironmentRequest& request,
                                  const std::filesystem::path& folder_for_merged_files);

// Whether `file_or_name` stands for one of sanrun's own sets. A file of that name comes first.
bool is_shipped_set(const std::string& file_or_name);
std::vector<std::string> names_of_shipped_sets();

}  // namespace sanrun
