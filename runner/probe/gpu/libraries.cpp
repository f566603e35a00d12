// Finds the GPU libraries that the process has loaded, in whatever scope. It never loads one.
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <span>

#include "probe/gpu/calls.hpp"
#include "probe/plain.hpp"
#include "probe/symbols.hpp"

namespace sanrun::probe {
namespace {

constexpr auto gpu_libraries =
    std::to_array<std::string_view>({"libamdhip64", "libhsa-runtime64", "libcudart", "libcuda.so"});

template <typename Test>
bool any_module(std::string_view library, Test test) {
  auto visit = [&](const dl_phdr_info& module) {
    const std::string_view path = module.dlpi_name;
    return after(path, path.rfind('/') + 1).starts_with(library) && test(module);
  };
  const auto call = [](dl_phdr_info* module, std::size_t, void* visitor) {
    return (*static_cast<decltype(visit)*>(visitor))(*module) ? 1 : 0;
  };
  return dl_iterate_phdr(call, &visit) != 0;
}

// The handle is never closed, so the address outlives a plugin that brought the library.
void* find_in(std::string_view library, const char* name) {
  const char* path = nullptr;
  if (!any_module(library, [&](const dl_phdr_info& module) { return (path = module.dlpi_name) != nullptr; }))
    return nullptr;
  void* const handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  return handle != nullptr ? dlsym(handle, name) : nullptr;
}

bool holds_address(const dl_phdr_info& module, const void* address) {
  const auto offset = reinterpret_cast<std::uintptr_t>(address) - module.dlpi_addr;
  return std::ranges::any_of(std::span(module.dlpi_phdr, module.dlpi_phnum), [&](const auto& segment) {
    return segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz;
  });
}

}  // namespace

void* RuntimeCall::address() {
  void* function = found_.load(std::memory_order_relaxed);
  if (function != nullptr) return function;
  function = dlsym(RTLD_NEXT, name_);
  for (const std::string_view library : gpu_libraries) {
    if (function == nullptr) function = find_in(library, name_);
  }
  free_look_up_errors();
  return found_ = function;
}

bool is_loaded(std::string_view library) {
  return any_module(library, [](const dl_phdr_info&) { return true; });
}

bool is_called_by_runtime() {
  std::array<void*, 32> callers{};
  backtrace(callers.data(), static_cast<int>(callers.size()));
  const auto holds_caller = [&](const dl_phdr_info& module) {
    return std::ranges::any_of(callers, [&](const void* caller) { return holds_address(module, caller); });
  };
  return std::ranges::any_of(gpu_libraries,
                             [&](std::string_view library) { return any_module(library, holds_caller); });
}

}  // namespace sanrun::probe
