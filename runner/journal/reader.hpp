// Reads a journal back, also one that was cut at any byte. Unknown events and fields are passed over.
#pragma once

#include <filesystem>
#include <functional>

#include "model/events.hpp"

namespace sanrun {

// The journal of a result folder that is only read. Throws UsageError.
std::filesystem::path journal_in(const std::filesystem::path& folder);

// Throws UsageError for a file that is no journal, is damaged before its end or has a newer format.
void read_journal(const std::filesystem::path& path, const std::function<void(const Event&)>& on_event);

}  // namespace sanrun
