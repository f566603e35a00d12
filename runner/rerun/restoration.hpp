// An earlier run's entries, settings and variables, made fit for this machine.
#pragma once

#include <string>
#include <vector>

#include "rerun/cases.hpp"
#include "rerun/relocation.hpp"
#include "settings/settings.hpp"

namespace sanrun {

// What the journal keeps of the variables. It is never the whole environment, which may hold secrets.
RunSettings settings_with_variables(const EnvironmentRequest& request);

// One entry for each binary of the cases, with only their tests, and the fixtures that those need.
// Throws UsageError if the journal holds no entries.
std::vector<Entry> entries_to_rerun(const Results& earlier, const std::vector<Case>& cases);

// Throws UsageError for a program that is gone.
void fit_entries(std::vector<Entry>& entries, const Results& earlier, const Relocation& relocation,
                 std::vector<std::string>& warnings);

// Gives `settings` the recorded values, less the files and folders that are not here.
void restore_settings(Settings& settings, const RecordedSettings& recorded, const Relocation& relocation,
                      std::vector<std::string>& warnings);

// Recorded variables, less those that name the other machine's tools and GPUs, or suppression files.
Environment fit_variables(const Environment& recorded, const Relocation& relocation,
                          std::vector<std::string>& warnings);

// This shell's variables, with the earlier run's in place of all that would steer the tests.
Environment laid_over(Environment own, const Environment& recorded);

}  // namespace sanrun
