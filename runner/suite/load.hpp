// What a suite and the selecting flags come to, for one category on one GPU.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/entry.hpp"
#include "model/events.hpp"
#include "suite/arch.hpp"

namespace sanrun {

struct LoadedSuite {
  std::string name;
  std::string path;
  WithOrigin<std::string> category;
  ChosenArch arch;
  std::string kfd_platform;
  std::string skip_reason;  // then there are no entries
  bool gates = true;
  std::vector<KnownFailure> known;
  std::vector<Entry> entries;
  WithOrigin<std::optional<double>> run_seconds;
  std::set<std::string> variables_read;
  std::vector<std::string> warnings;
};

// Also gives `settings` the suite's values. Starts nothing but ctest. Throws UsageError.
LoadedSuite load_suite(Settings& settings);

// Whether a suite, a categories file or an exclusion file has a say.
bool has_suite_files(const Settings& settings);

// Whether a binary's path and arguments are not enough to run it again.
bool shapes_entries(const Settings& settings);

}  // namespace sanrun
