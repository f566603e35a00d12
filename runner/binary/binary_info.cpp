#include "binary/binary_info.hpp"

#include <algorithm>

#include "binary/elf_file.hpp"
#include "binary/gpu_marks.hpp"
#include "binary/libraries.hpp"
#include "binary/remembered.hpp"
#include "binary/sanitizer_marks.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

int clang_version_of(const ElfFile& file) {
  constexpr std::string_view label = "clang version ";
  int newest = 0;
  for (std::string_view comment : split(file.section(".comment").value_or(""), '\0')) {
    if (!contains(comment, label)) continue;
    comment.remove_prefix(comment.find(label) + label.size());
    newest = std::max(newest, parse_integer<int>(take_until(comment, '.')).value_or(0));
  }
  return newest;
}

int remembered_clang_version(const std::filesystem::path& path) {
  const int* const version = remembered_from<clang_version_of>(path);
  return version == nullptr ? 0 : *version;
}

void note_module(BinaryInfo& info, const std::filesystem::path& path, const SanitizerMarks& marks) {
  for (const Tool tool : marks.used) info.add_sanitizer(tool);
  info.has_compiled_in_checks |= marks.has_checks;
  info.has_minimal_ubsan |= marks.has_minimal_ubsan;
  info.can_stop_leak_check |= marks.can_stop_leak_check;
  const bool is_sanitized = !marks.used.empty() || !marks.defined.empty();
  if (is_sanitized && info.clang_version == 0) info.clang_version = remembered_clang_version(path);
  note_gpu_code(info, path, marks.has_checks);
}

void note_library(BinaryInfo& info, const NeededLibrary& library) {
  if (library.path.empty()) {
    info.missing_libraries.push_back(library.name);
  } else {
    info.libraries.push_back(library.path);
  }
  note_gpu_library(info, library.name);
  if (const auto tool = tool_of_runtime(library.name)) {
    info.add_sanitizer(*tool);
    info.has_gcc_runtime |= !is_llvm_runtime(library.name);
  } else if (const SanitizerMarks* const marks = remembered_from<marks_in_library>(library.path)) {
    note_module(info, library.path, *marks);
  }
}

void note_static_runtime(BinaryInfo& info, const SanitizerMarks& marks) {
  info.has_gcc_runtime |= marks.has_gcc_runtime;
  for (const Tool tool : marks.defined) {
    if (tool != Tool::ubsan || marks.has_gcc_runtime || marks.defined.size() == 1) info.add_sanitizer(tool);
  }
  if (info.has_compiled_in_checks || marks.defined.empty() || info.main_tool() == Tool::lsan) return;
  // UBSan's checks have no constructor to give them away.
  const bool is_ubsan = info.main_tool() == Tool::ubsan;
  info.checks_are_assumed = !is_ubsan && marks.is_stripped;
  info.has_compiled_in_checks = is_ubsan || info.checks_are_assumed;
}

void note_shared_runtime(BinaryInfo& info, const std::vector<NeededLibrary>& libraries) {
  const auto runtime = std::ranges::find_if(libraries, [&](const NeededLibrary& library) {
    return tool_of_runtime(library.name) == info.main_tool();
  });
  info.linkage = RuntimeLinkage::must_preload;
  if (runtime == libraries.end()) return;
  info.shared_runtime = runtime->path;
  // UBSan replaces no function of libc, so its place does not matter.
  if (runtime == libraries.begin() || info.main_tool() == Tool::ubsan) info.linkage = RuntimeLinkage::shared;
}

}  // namespace

std::optional<Tool> BinaryInfo::main_tool() const {
  for (const Tool tool : {Tool::asan, Tool::tsan, Tool::msan, Tool::lsan, Tool::ubsan}) {
    if (sanitizers.contains(tool)) return tool;
  }
  return std::nullopt;
}

void BinaryInfo::add_sanitizer(Tool tool) {
  sanitizers.insert(tool);
  if (tool == Tool::asan) sanitizers.insert(Tool::lsan);
}

BinaryInfo read_binary(const std::filesystem::path& path,
                       const std::vector<std::filesystem::path>& library_path) {
  BinaryInfo info{.path = absolute_path(path)};
  const SanitizerMarks* const marks = remembered_from<marks_in_program>(path);
  if (marks == nullptr) return info;
  info.is_elf = true;
  note_module(info, info.path, *marks);
  const std::vector<NeededLibrary> libraries = needed_libraries(path, library_path);
  for (const NeededLibrary& library : libraries) note_library(info, library);
  note_static_runtime(info, *marks);
  if (const auto tool = info.main_tool(); tool && marks->defined.contains(*tool)) {
    info.linkage = RuntimeLinkage::linked_in;
  } else if (tool) {
    note_shared_runtime(info, libraries);
  }
  return info;
}

std::map<std::string_view, std::uint64_t> symbol_addresses(const std::filesystem::path& path,
                                                           std::span<const std::string_view> names) {
  std::map<std::string_view, std::uint64_t> addresses;
  const std::optional<ElfFile> file = ElfFile::open(path);
  if (!file) return addresses;
  for (const SymbolTable table : {SymbolTable::dynamic, SymbolTable::full}) {
    file->for_each_symbol(table, [&](const ElfSymbol& symbol) {
      const auto name = std::ranges::find(names, symbol.name);
      if (symbol.is_defined && name != names.end()) addresses.emplace(*name, symbol.address);
    });
  }
  return addresses;
}

}  // namespace sanrun
