// Reading fixed-size records from the bytes of a little-endian file.
#pragma once

#include <cstring>
#include <optional>
#include <string_view>

namespace sanrun {

// Removes the record from the front of `bytes`, if it is all there.
template <typename Record>
std::optional<Record> take_record(std::string_view& bytes) {
  Record record{};
  if (bytes.size() < sizeof record) return std::nullopt;
  std::memcpy(&record, bytes.data(), sizeof record);  // NOLINT(bugprone-suspicious-stringview-data-usage)
  bytes.remove_prefix(sizeof record);
  return record;
}

}  // namespace sanrun
