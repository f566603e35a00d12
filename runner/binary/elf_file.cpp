#include "binary/elf_file.hpp"

#include <gelf.h>

#include <algorithm>
#include <cstring>

namespace sanrun {
namespace {

struct ElfSection {
  Elf_Scn* handle = nullptr;
  GElf_Shdr header{};
  std::string_view name;
};

std::string_view string_in_table(Elf* elf, std::size_t table, std::size_t offset) {
  const char* const text = elf_strptr(elf, table, offset);
  return text == nullptr ? "" : text;
}

std::vector<ElfSection> sections_of(Elf* elf) {
  std::size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  std::vector<ElfSection> sections;
  for (Elf_Scn* handle = elf_nextscn(elf, nullptr); handle != nullptr; handle = elf_nextscn(elf, handle)) {
    GElf_Shdr header{};
    if (gelf_getshdr(handle, &header) == nullptr) continue;
    sections.push_back({handle, header, string_in_table(elf, names, header.sh_name)});
  }
  return sections;
}

std::optional<ElfSection> section_of_type(Elf* elf, GElf_Word type) {
  for (const ElfSection& section : sections_of(elf)) {
    if (section.header.sh_type == type) return section;
  }
  return std::nullopt;
}

std::string_view bytes_of_section(const ElfSection& section) {
  const Elf_Data* const data = elf_rawdata(section.handle, nullptr);
  if (data == nullptr || data->d_buf == nullptr) return {};
  return {static_cast<const char*>(data->d_buf), data->d_size};
}

}  // namespace

ElfFile::ElfFile(const std::filesystem::path& path) : file_(path) {
  elf_version(EV_CURRENT);
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): libelf only reads the image
  elf_.reset(elf_memory(const_cast<char*>(file_.bytes().data()), file_.bytes().size()), elf_end);
}

std::optional<ElfFile> ElfFile::open(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  try {
    ElfFile file(path);
    if (elf_kind(file.elf_.get()) != ELF_K_ELF) return std::nullopt;
    return file;
  } catch (const std::system_error&) {
    return std::nullopt;
  }
}

std::pair<int, int> ElfFile::architecture() const {
  GElf_Ehdr header{};
  gelf_getehdr(elf_.get(), &header);
  return {header.e_ident[EI_CLASS], header.e_machine};
}

DynamicSection ElfFile::dynamic_section() const {
  DynamicSection dynamic;
  const auto found = section_of_type(elf_.get(), SHT_DYNAMIC);
  if (!found) return dynamic;
  Elf_Data* const data = elf_getdata(found->handle, nullptr);
  GElf_Dyn entry{};
  const auto text = [&] { return string_in_table(elf_.get(), found->header.sh_link, entry.d_un.d_val); };
  for (int index = 0; gelf_getdyn(data, index, &entry) != nullptr && entry.d_tag != DT_NULL; ++index) {
    if (entry.d_tag == DT_NEEDED) dynamic.needed.emplace_back(text());
    if (entry.d_tag == DT_RPATH) dynamic.rpath = text();
    if (entry.d_tag == DT_RUNPATH) dynamic.runpath = text();
  }
  return dynamic;
}

bool ElfFile::is_stripped() const { return !section_of_type(elf_.get(), SHT_SYMTAB); }

void ElfFile::for_each_symbol(SymbolTable table, const std::function<void(const ElfSymbol&)>& visit) const {
  const auto found = section_of_type(elf_.get(), table == SymbolTable::full ? SHT_SYMTAB : SHT_DYNSYM);
  if (!found) return;
  Elf_Data* const data = elf_getdata(found->handle, nullptr);
  GElf_Sym symbol{};
  for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
    visit({.name = string_in_table(elf_.get(), found->header.sh_link, symbol.st_name),
           .address = symbol.st_value,
           .is_defined = symbol.st_shndx != SHN_UNDEF,
           .is_weak = GELF_ST_BIND(symbol.st_info) == STB_WEAK,
           .is_function = GELF_ST_TYPE(symbol.st_info) == STT_FUNC});
  }
}

std::optional<std::string_view> ElfFile::section(std::string_view name) const {
  for (const ElfSection& candidate : sections_of(elf_.get())) {
    if (candidate.name == name) return bytes_of_section(candidate);
  }
  return std::nullopt;
}

bool ElfFile::has_constant_text(std::string_view text) const {
  return std::ranges::any_of(sections_of(elf_.get()), [&](const ElfSection& candidate) {
    if (!candidate.name.starts_with(".rodata") && !candidate.name.starts_with(".lrodata")) return false;
    const std::string_view bytes = bytes_of_section(candidate);
    return !bytes.empty() && ::memmem(bytes.data(), bytes.size(), text.data(), text.size()) != nullptr;
  });
}

}  // namespace sanrun
