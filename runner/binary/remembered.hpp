// Many programs share their libraries, some of which are huge. So each is read once, until it changes.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <tuple>
#include <type_traits>

#include "binary/elf_file.hpp"
#include "os/paths.hpp"

namespace sanrun {

// What `read` finds in the file. Null for a file that ElfFile does not open.
template <auto read>
const auto* remembered_from(const std::filesystem::path& path) {
  using Facts = std::invoke_result_t<decltype(read), const ElfFile&>;
  static std::map<std::tuple<std::string, FileStamp>, std::optional<Facts>> known;
  const auto [entry, is_new] = known.try_emplace({absolute_path(path), stamp_of(path)});
  if (const auto file = is_new ? ElfFile::open(path) : std::nullopt) entry->second = read(*file);
  const std::optional<Facts>& facts = entry->second;
  return facts ? &*facts : nullptr;
}

}  // namespace sanrun
