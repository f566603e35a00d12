// What a test binary and the libraries that it needs hold: sanitizers, their runtime, GPU code.
// All of it is read from the files; nothing is run. What a program loads with dlopen cannot be seen.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "binary/offload.hpp"
#include "gpu/vendors.hpp"
#include "model/entry.hpp"
#include "model/finding.hpp"

namespace sanrun {

enum class RuntimeLinkage : std::uint8_t {
  none,
  linked_in,     // static: a second, preloaded runtime would stop the program
  shared,        // the program loads it by itself
  must_preload,  // only a library asks for it, or the program asks too late
};

// A file with AMD GPU code.
struct GpuModule {
  std::filesystem::path path;
  OffloadTargets offload;
  bool is_kpack = false;
  bool has_checks = false;  // a sanitizer's, in its host code
};

struct BinaryInfo {
  std::filesystem::path path;  // absolute; symbolic links are not resolved
  bool is_elf = false;
  std::vector<std::filesystem::path> libraries;  // direct and indirect, in the loader's order
  std::vector<std::string> missing_libraries;

  // ASan brings LSan. UBSan beside another of Clang's static runtimes leaves no trace, and is not listed.
  std::set<Tool> sanitizers;
  RuntimeLinkage linkage = RuntimeLinkage::none;
  std::filesystem::path shared_runtime;  // of main_tool(), if the loader finds it
  bool has_gcc_runtime = false;
  bool has_compiled_in_checks = false;
  bool checks_are_assumed = false;   // a stripped program with a static runtime does not show them
  bool has_minimal_ubsan = false;    // that runtime reads no options, and reports only on stderr
  bool can_stop_leak_check = false;  // it defines __lsan_is_turned_off
  int clang_version = 0;             // the major version that compiled it, or 0

  std::vector<GpuModule> gpu_modules;
  std::optional<GpuVendor> gpu_vendor;  // whose runtime or driver it uses
  bool has_shared_gpu_runtime = false;  // libamdhip64 or libcudart, whose calls the probe can follow
  bool has_static_gpu_runtime = false;  // in the program or one of its libraries

  // The tool whose runtime owns the process.
  std::optional<Tool> main_tool() const;
  // Notes a runtime that the process will hold.
  void add_sanitizer(Tool tool);
};

// `library_path` is LD_LIBRARY_PATH.
BinaryInfo read_binary(const std::filesystem::path& path,
                       const std::vector<std::filesystem::path>& library_path = {});

// The values of those of the symbols that the file defines, by their mangled names.
std::map<std::string_view, std::uint64_t> symbol_addresses(const std::filesystem::path& path,
                                                           std::span<const std::string_view> names);

// Tells the test framework without starting the binary.
// A framework that is `named` stands, but for the version of Catch2.
Framework detect_framework(const BinaryInfo& binary, std::optional<Framework> named = std::nullopt);

}  // namespace sanrun
