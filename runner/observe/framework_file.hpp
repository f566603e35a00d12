// The file in which a framework lists its tests or their results.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>

#include "frameworks/adapter.hpp"
#include "os/files.hpp"

namespace sanrun {

inline bool is_framework_file_too_large(const std::filesystem::path& file, const Adapter& adapter) {
  return std::filesystem::is_regular_file(file) &&
         std::filesystem::file_size(file) > adapter.traits().largest_file_mib << 20U;
}

// Nothing if there is none.
inline std::optional<ByteSource> open_framework_file(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) return std::nullopt;
  const auto file = std::make_shared<Descriptor>(Descriptor::open(path));
  return ByteSource(file->size(),
                    [file](std::size_t offset, std::size_t size) { return file->read_at(offset, size); });
}

}  // namespace sanrun
