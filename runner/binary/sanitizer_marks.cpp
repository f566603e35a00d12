#include "binary/sanitizer_marks.hpp"

#include <algorithm>
#include <array>

#include "text/strings.hpp"

namespace sanrun {
namespace {

struct ToolMarks {
  Tool tool;
  std::string_view entry_point;  // a prefix
  std::string_view variable;
};

// A runtime that holds another's code comes before it.
constexpr std::array<ToolMarks, 5> tool_marks = {{
    {Tool::asan, "__asan_init", "ASAN_OPTIONS"},
    {Tool::tsan, "__tsan_init", "TSAN_OPTIONS"},
    {Tool::msan, "__msan_init", "MSAN_OPTIONS"},
    {Tool::lsan, "__lsan_init", "LSAN_OPTIONS"},
    {Tool::ubsan, "__ubsan_handle_", "UBSAN_OPTIONS"},
}};

// Compiled-in checks call these. Linking with -fsanitize refers to none of them, or only weakly.
constexpr std::array<std::string_view, 6> calls_of_checks = {
    "__asan_report_",    "__asan_version_mismatch_check",
    "__tsan_func_entry", "__msan_warning",
    "__msan_param_tls",  "__ubsan_handle_"};

// Each instrumented object file gets a constructor: Clang's by name, GCC's by its reserved priority.
constexpr std::array<std::string_view, 5> constructors_of_checks = {
    "asan.module_ctor", "tsan.module_ctor", "msan.module_ctor", "_sub_I_00099_", "_GLOBAL__sub_I_00099_"};

void note_symbol(SanitizerMarks& marks, const ElfSymbol& symbol) {
  if (symbol.is_weak || symbol.name.starts_with("_Z")) return;
  const auto begins_name = [&](std::string_view prefix) { return symbol.name.starts_with(prefix); };
  for (const ToolMarks& entry : tool_marks) {
    if (begins_name(entry.entry_point)) (symbol.is_defined ? marks.defined : marks.used).insert(entry.tool);
  }
  marks.has_minimal_ubsan |= begins_name("__ubsan_handle_") && contains(symbol.name, "_minimal");
  if (!symbol.is_defined) {
    marks.has_checks |= std::ranges::any_of(calls_of_checks, begins_name);
    return;
  }
  marks.has_checks |= std::ranges::any_of(constructors_of_checks, begins_name);
  marks.has_gcc_runtime |= begins_name("__asan_backtrace_");
  marks.can_stop_leak_check |= symbol.name == "__lsan_is_turned_off";
}

// GCC's static runtimes export nothing of their own, but they do replace malloc.
std::optional<Tool> stripped_gcc_runtime(const ElfFile& file) {
  bool replaces_malloc = false;
  file.for_each_symbol(SymbolTable::dynamic, [&](const ElfSymbol& symbol) {
    replaces_malloc |= symbol.is_defined && symbol.name == "malloc";
  });
  if (!replaces_malloc) return std::nullopt;
  for (const ToolMarks& entry : tool_marks) {
    if (file.has_constant_text(entry.variable)) return entry.tool;
  }
  return std::nullopt;
}

}  // namespace

SanitizerMarks marks_in_library(const ElfFile& file) {
  SanitizerMarks marks;
  file.for_each_symbol(SymbolTable::dynamic, [&](const ElfSymbol& symbol) { note_symbol(marks, symbol); });
  return marks;
}

SanitizerMarks marks_in_program(const ElfFile& file) {
  SanitizerMarks marks = marks_in_library(file);
  file.for_each_symbol(SymbolTable::full, [&](const ElfSymbol& symbol) { note_symbol(marks, symbol); });
  marks.has_checks |= file.section("asan_globals").has_value();
  marks.is_stripped = file.is_stripped();
  if (marks.defined.empty() && marks.is_stripped) {
    if (const auto tool = stripped_gcc_runtime(file)) {
      marks.defined.insert(*tool);
      marks.has_gcc_runtime = true;
    }
  }
  return marks;
}

bool is_llvm_runtime(const std::filesystem::path& library) {
  return library.filename().native().starts_with("libclang_rt.");
}

std::optional<Tool> tool_of_runtime(const std::filesystem::path& library) {
  const std::string file_name = library.filename();
  std::string_view name = file_name;
  const bool is_llvm = consume(name, "libclang_rt.");
  if (!is_llvm && !consume(name, "lib")) return std::nullopt;
  // GCC's names may carry the hash that a Python wheel adds: "libasan-1a2b3c4d.so.8".
  const std::string_view tool = name.substr(0, name.find_first_of(is_llvm ? "-._" : "-."));
  return tool.ends_with("san") ? tool_named(tool) : std::nullopt;
}

}  // namespace sanrun
