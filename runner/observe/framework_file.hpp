// The file in which a framework lists its tests or their results.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

#include "os/files.hpp"

namespace sanrun {

constexpr std::size_t largest_framework_file_mib = 1024;

inline bool is_framework_file_too_large(const std::filesystem::path& file) {
  return std::filesystem::is_regular_file(file) &&
         std::filesystem::file_size(file) > largest_framework_file_mib << 20U;
}

// Nothing if there is none.
inline std::optional<std::string> read_framework_file(const std::filesystem::path& file) {
  if (!std::filesystem::is_regular_file(file)) return std::nullopt;
  return read_file(file, largest_framework_file_mib << 20U);
}

}  // namespace sanrun
