#include "binary/gpu_marks.hpp"

#include "binary/offload.hpp"
#include "binary/remembered.hpp"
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

struct GpuMarks {
  std::optional<GpuVendor> vendor;
  std::optional<std::string> kpack_reference;
  std::optional<OffloadTargets> bundled;
  bool has_static_runtime = false;
};

GpuMarks gpu_marks_in(const ElfFile& file) {
  if (const auto reference = file.section(".rocm_kpack_ref"))
    return {.vendor = GpuVendor::amd, .kpack_reference = std::string(*reference)};
  if (const auto bundles = file.section(".hip_fatbin"))
    return {.vendor = GpuVendor::amd, .bundled = targets_in_bundles(*bundles)};
  if (holds_static_cudart(file)) return {.vendor = GpuVendor::nvidia, .has_static_runtime = true};
  for (const VendorTraits& vendor : gpu_vendors) {
    if (file.section(vendor.code_section)) return {.vendor = vendor.vendor};
  }
  return {};
}

}  // namespace

void note_gpu_library(BinaryInfo& info, const std::filesystem::path& library) {
  const VendorTraits* const known = vendor_of_library(library);
  if (known == nullptr) return;
  note_vendor(info, known->vendor);
  info.has_shared_gpu_runtime |= is_library(library, known->runtime_library);
}

void note_gpu_code(BinaryInfo& info, const std::filesystem::path& path, bool has_checks) {
  const GpuMarks* const marks =
      vendor_of_library(path) == nullptr ? remembered_from<gpu_marks_in>(path) : nullptr;
  if (marks == nullptr) return;
  if (marks->vendor) note_vendor(info, *marks->vendor);
  info.has_static_gpu_runtime |= marks->has_static_runtime;
  if (marks->kpack_reference) {
    info.gpu_modules.push_back({.path = path,
                                .offload = targets_in_kpacks(*marks->kpack_reference, path),
                                .is_kpack = true,
                                .has_checks = has_checks});
  } else if (marks->bundled) {
    info.gpu_modules.push_back({.path = path, .offload = *marks->bundled, .has_checks = has_checks});
  }
}

}  // namespace sanrun
