#include "probe/symbols.hpp"

#include <dlfcn.h>
#include <link.h>

#include "probe/plain.hpp"
#include "probe/protocol.hpp"
#include "probe/settings.hpp"

namespace sanrun::probe {
namespace {

ElfW(Addr) executable_base() {
  ElfW(Addr) base = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* result) {
        *static_cast<ElfW(Addr)*>(result) = module->dlpi_addr;
        return 1;
      },
      &base);
  return base;
}

}  // namespace

void* address_of(std::string_view name) {
  void* address = dlsym(RTLD_DEFAULT, (Text() << name).c_str());
  for_each_value(setting::symbol, [&](std::string_view entry) {
    if (address == nullptr && first(entry, entry.find('=')) == name) {
      address =
          reinterpret_cast<void*>(executable_base() + leading_number(after(entry, name.size() + 1), 16));
    }
  });
  return address;
}

void free_look_up_errors() {
  // The first call hands the message out, and the second frees it.
  dlerror();
  dlerror();
}

}  // namespace sanrun::probe
