#include "probe/gcc_ubsan.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdint>

namespace sanrun::probe {
namespace {

// What the compiler hands to the check of an object's dynamic type.
struct TypeCheck {
  const char* file = "";
  std::uint32_t line = 0;
  std::uint32_t column = UINT32_MAX;  // the mark of a place that has been reported
  const void* description = nullptr;
  const void* type = nullptr;
  unsigned char kind = 0;
};

}  // namespace

// No function does only that. But a failed check of a type looks for a suppression, which starts the runtime,
// before it sees that its place has been reported and stays silent.
void start_gcc_ubsan(void* library) {
  using Check = void(TypeCheck*, const void* object, std::uintptr_t hash);
  auto* const check = reinterpret_cast<Check*>(dlsym(library, "__ubsan_handle_dynamic_type_cache_miss"));
  const void* const type_of_int = dlsym(library, "_ZTIi");
  if (check == nullptr || type_of_int == nullptr) return;
  const std::array<const void*, 3> virtual_table{nullptr, type_of_int, nullptr};
  const void* const object = &virtual_table[2];
  TypeCheck data{.type = type_of_int};
  check(&data, static_cast<const void*>(&object), 1);
}

}  // namespace sanrun::probe
