// The parts of an ELF file that sanrun looks at. A damaged part reads as an absent one.
// Every view lives as long as the ElfFile.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "os/files.hpp"

struct Elf;  // NOLINT(readability-identifier-naming): the library's own name

namespace sanrun {

struct ElfSymbol {
  std::string_view name;
  std::uint64_t address = 0;
  bool is_defined = false;
  bool is_weak = false;
  bool is_function = false;
};

enum class SymbolTable : std::uint8_t { dynamic, full };

struct DynamicSection {
  std::vector<std::string> needed;
  std::string rpath;
  std::string runpath;
};

class ElfFile {
 public:
  // Nothing for a file that is missing, unreadable or of another format.
  static std::optional<ElfFile> open(const std::filesystem::path& path);

  // Word size and processor. The loader passes over a library that differs in either.
  std::pair<int, int> architecture() const;
  DynamicSection dynamic_section() const;
  bool is_stripped() const;
  void for_each_symbol(SymbolTable table, const std::function<void(const ElfSymbol&)>& visit) const;
  std::optional<std::string_view> section(std::string_view name) const;
  bool has_constant_text(std::string_view text) const;

 private:
  explicit ElfFile(const std::filesystem::path& path);

  MappedFile file_;
  std::shared_ptr<Elf> elf_;
};

}  // namespace sanrun
