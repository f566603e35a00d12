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

}  // namespace sanrun
