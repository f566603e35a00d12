// The traces that a sanitizer leaves in one ELF file.
#pragma once

#include <filesystem>
#include <optional>
#include <set>

#include "binary/elf_file.hpp"
#include "model/finding.hpp"

namespace sanrun {

struct SanitizerMarks {
  std::set<Tool> defined;        // runtimes linked into the file
  std::set<Tool> used;           // runtimes that it expects from another file
  bool has_checks = false;       // at least one object file was compiled with -fsanitize
  bool has_gcc_runtime = false;  // linked in
  bool has_minimal_ubsan = false;
  bool can_stop_leak_check = false;  // it defines __lsan_is_turned_off
  bool is_stripped = false;          // told of a program only
};

// A library is read from its dynamic symbols alone, since a runtime is never linked into one.
SanitizerMarks marks_in_library(const ElfFile& file);
SanitizerMarks marks_in_program(const ElfFile& file);

// The tool whose shared runtime has this file name: "libasan.so.8", "libclang_rt.asan-x86_64.so".
std::optional<Tool> tool_of_runtime(const std::filesystem::path& library);
bool is_llvm_runtime(const std::filesystem::path& library);

}  // namespace sanrun
