#include "binary/gpu_marks.hpp"

#include <map>
#include <utility>

#include "binary/offload.hpp"
#include "os/paths.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

// A Python wheel adds a hash: "libcudart-1a2b3c4d.so.12".
bool is_library(const std::filesystem::path& path, std::string_view stem) {
  const std::string file = path.filename();
  std::string_view name = file;
  return consume(name, stem) && (name.starts_with(".so") || name.starts_with('-'));
}

const VendorTraits* vendor_of_library(const std::filesystem::path& path) {
  for (const VendorTraits& vendor : gpu_vendors) {
    if (is_library(path, vendor.runtime_library) || is_library(path, vendor.driver_library)) return &vendor;
  }
  return nullptr;
}

// The program comes first, then its libraries, and the first to show a vendor decides.
void note_vendor(BinaryInfo& info, GpuVendor vendor) {
  if (!info.gpu_vendor) info.gpu_vendor = vendor;
}

// A large library holds thousands of bundles, and many test binaries share it.
OffloadTargets remembered_targets(const std::filesystem::path& path, std::string_view bundles) {
  static std::map<std::pair<std::filesystem::path, std::filesystem::file_time_type>, OffloadTargets> known;
  std::error_code ignored;
  const auto [entry, is_new] = known.try_emplace({real_path(path), last_write_time(path, ignored)});
  if (is_new) entry->second = targets_in_bundles(bundles);
  return entry->second;
}

// Stripping leaves no symbol, but the runtime still has to open the driver and name its errors.
bool holds_static_cudart(const ElfFile& file) {
  bool defines = false;
  bool imports = false;
  bool can_open_driver = false;
  const auto look_at = [&](const ElfSymbol& symbol) {
    if (symbol.name == "__cudaRegisterFatBinary") (symbol.is_defined ? defines : imports) = true;
    can_open_driver |= symbol.name == "dlopen";
  };
  file.for_each_symbol(SymbolTable::dynamic, look_at);
  if (imports || !can_open_driver) return false;
  file.for_each_symbol(SymbolTable::full, look_at);
  if (defines || !file.is_stripped()) return defines;
  return file.has_constant_text("libcuda.so.1") && file.has_constant_text("cudaErrorMemoryAllocation");
}

}  // namespace

void note_gpu_library(BinaryInfo& info, const std::filesystem::path& library) {
  const VendorTraits* const known = vendor_of_library(library);
  if (known == nullptr) return;
  note_vendor(info, known->vendor);
  info.has_shared_gpu_runtime |= is_library(library, known->runtime_library);
}

void note_gpu_code(BinaryInfo& info, const std::filesystem::path& path, const ElfFile& file,
                   bool has_checks) {
  if (vendor_of_library(path) != nullptr) return;
  if (const auto reference = file.section(".rocm_kpack_ref")) {
    note_vendor(info, GpuVendor::amd);
    info.gpu_modules.push_back({.path = path,
                                .offload = targets_in_kpacks(*reference, path),
                                .is_kpack = true,
                                .has_checks = has_checks});
  } else if (const auto bundles = file.section(".hip_fatbin")) {
    info.gpu_modules.push_back(
        {.path = path, .offload = remembered_targets(path, *bundles), .has_checks = has_checks});
  } else if (holds_static_cudart(file)) {
    note_vendor(info, GpuVendor::nvidia);
    info.has_static_gpu_runtime = true;
  }
  for (const VendorTraits& vendor : gpu_vendors) {
    if (file.section(vendor.code_section)) note_vendor(info, vendor.vendor);
  }
}

}  // namespace sanrun
