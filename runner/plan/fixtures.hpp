// CTest's fixtures and dependencies, among entries that are given by their index.
#pragma once

#include <cstddef>
#include <vector>

#include "model/entry.hpp"

namespace sanrun {

using EntryList = std::vector<const Entry*>;

// Also selects whatever sets up or cleans up a fixture that a selected entry requires.
void select_fixtures(const EntryList& entries, std::vector<bool>& selected);

// For each entry, those that must have ended before it starts.
std::vector<std::vector<std::size_t>> predecessors_of(const EntryList& entries);

// Entries of which each waits for the next, and the last for the first. Empty if there are none.
std::vector<std::size_t> find_cycle(const EntryList& entries);

// For each entry, its family: all that are tied to it by any chain of dependencies. A family is
// numbered by its first member.
std::vector<std::size_t> families_of(const EntryList& entries);

}  // namespace sanrun
