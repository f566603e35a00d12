#include "rerun/fingerprint.hpp"

#include <fmt/core.h>

#include <system_error>

#include "binary/elf_file.hpp"
#include "text/hash.hpp"

namespace sanrun {

std::string fingerprint_of(const std::filesystem::path& program) {
  if (const auto elf = ElfFile::open(program)) {
    if (const auto id = elf->section(".note.gnu.build-id")) return fmt::format("{:016x}", stable_hash(*id));
  }
  try {
    const MappedFile file(program);
    return fmt::format("{}:{:016x}", file.bytes().size(), stable_hash(file.bytes()));
  } catch (const std::system_error&) {
    return {};
  }
}

const std::string& Fingerprints::of(const std::filesystem::path& file) {
  const auto [known, is_new] = known_.try_emplace(file);
  if (is_new) known->second = fingerprint_of(file);
  return known->second;
}

std::string Fingerprints::of_all(const std::vector<std::filesystem::path>& files) {
  std::string all;
  for (const std::filesystem::path& file : files) all += of(file) + "\n";
  return fmt::format("{:016x}", stable_hash(all));
}

}  // namespace sanrun
