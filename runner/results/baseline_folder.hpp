// Reads a baseline from a result folder, and puts one into a journal.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "baseline/baseline.hpp"

namespace sanrun {

// Of the value of --baseline, if it was given. Throws UsageError.
std::optional<Baseline> read_baseline(const std::optional<std::string>& folder);

// In place of any that the journal had. If this fails, the journal stays as it was.
void replace_baseline(const std::filesystem::path& journal, const Baseline& baseline);

}  // namespace sanrun
