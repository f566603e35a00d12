// The targets of one file's AMD GPU code, which lies in the file or in archives beside it.
#pragma once

#include <cstring>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace sanrun {

struct OffloadTargets {
  std::set<std::string> targets;  // such as "gfx90a:xnack+"
  std::string problem;            // why there may be more, or empty
};

// A .hip_fatbin section: Clang's offload bundles, plain or compressed, one after another.
// Reads only the bundles' tables, each of at most 64 KiB, and stops at the first that it cannot.
OffloadTargets targets_in_bundles(std::string_view section);

// TheRock's kpack moves a file's GPU code to archives, which its section .rocm_kpack_ref names.
// The targets of the archives that are installed. `reference` is the section, and `owner` its file.
OffloadTargets targets_in_kpacks(std::string_view reference, const std::filesystem::path& owner);

// Removes a little-endian record from the front of `bytes`, if it is all there.
template <typename Record>
std::optional<Record> take_record(std::string_view& bytes) {
  Record record{};
  if (bytes.size() < sizeof record) return std::nullopt;
  std::memcpy(&record, bytes.data(), sizeof record);  // NOLINT(bugprone-suspicious-stringview-data-usage)
  bytes.remove_prefix(sizeof record);
  return record;
}

}  // namespace sanrun
