// Writes the journal and the logs of a merged folder. The journal holds each run's events as they were, so a
// merged folder can be merged again. The folders that it reads may be read-only.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "baseline/baseline.hpp"
#include "journal/result_folder.hpp"

namespace sanrun {

class MergeInputs {
 public:
  // Reads each folder through. One that cannot be read becomes a problem of the merged result.
  explicit MergeInputs(const std::vector<std::string>& folders);

  // Replaces what `out` holds. Without `baseline`, one that all folders were compared with still applies.
  // Failures are std::system_error.
  void write(const ResultFolder& out, const std::string& sanrun_version,
             const std::optional<Baseline>& baseline) const;

 private:
  struct RunCopy {
    std::size_t folder = 0;
    std::size_t position = 0;  // among that folder's runs
    std::size_t events = 0;
  };

  void read(const std::filesystem::path& folder);
  void weigh_baseline(std::optional<Baseline> baseline);

  std::vector<std::filesystem::path> folders_;
  std::map<std::string, RunCopy> runs_;                   // by id: the longest copy
  std::map<std::string, std::string> unreadable_;         // causes, by folder
  std::map<std::string, std::string> unreadable_before_;  // in an earlier merge
  std::optional<Baseline> baseline_;
  bool has_weighed_baseline_ = false;
  bool baselines_differ_ = false;
};

}  // namespace sanrun
