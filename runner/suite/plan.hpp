// What a suite and the selecting flags come to, for one category on one GPU.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/values.hpp"
#include "ctest/entries.hpp"
#include "model/entry.hpp"
#include "model/events.hpp"
#include "suite/arch.hpp"

namespace sanrun {

struct PlanRequest {
  std::optional<std::string> suite;
  std::optional<std::string> category;
  std::optional<std::string> categories_file;
  std::optional<std::string> kfd_exclude;
  std::optional<std::string> kfd_platform;
  std::optional<std::string> arch;
  std::optional<std::string> framework;
  std::optional<std::string> gpus;
  std::vector<std::string> binaries;
  std::vector<std::string> arguments;
  CtestRequest ctest;
  Environment variables;

  bool has_files() const { return suite || categories_file || kfd_exclude; }
};

struct Plan {
  std::string suite;  // its name
  std::string suite_path;
  Setting<std::string> category;
  ChosenArch arch;
  std::string kfd_platform;
  std::string skip_reason;  // then there are no entries
  bool gates = true;
  std::vector<KnownFailure> known;
  std::vector<Entry> entries;
  Setting<std::optional<double>> run_seconds;
  std::map<std::string, std::vector<std::string>> flags;  // the suite's, checked, by their keys
  std::set<std::string> variables_read;
  std::vector<std::string> warnings;

  // The suite's value for a flag that is not given, or its values ahead of those of a flag that repeats.
  void give(const std::string& key, std::optional<std::string>& flag) const;
  void give(const std::string& key, std::vector<std::string>& flag) const;
};

// Starts nothing but ctest. Throws UsageError.
Plan make_plan(const PlanRequest& request);

}  // namespace sanrun
