#include "probe/selection.hpp"

#include <link.h>

#include <algorithm>
#include <array>

#include "probe/channel.hpp"
#include "probe/googletest.hpp"
#include "probe/plain.hpp"
#include "probe/settings.hpp"

namespace sanrun::probe {
namespace {

// The flag is found by its value, which needs no symbols. A long std::string keeps its size in the middle
// word, with the pointer before it in libstdc++ and after it in libc++.
struct StringWords {
  std::uintptr_t* pointer;
  std::uintptr_t* size;
  std::uintptr_t old_pointer;
};

std::array<StringWords, 8> flags{};
std::size_t flag_count = 0;
std::string_view stand_in;

bool points_at_stand_in(std::uintptr_t word) {
  const auto* text = reinterpret_cast<const char*>(word);
  return is_readable(text) && std::string_view(text, stand_in.size()) == stand_in;
}

void search(std::uintptr_t from, std::uintptr_t to) {
  auto* word = reinterpret_cast<std::uintptr_t*>((from + sizeof from - 1) / sizeof from * sizeof from) + 1;
  for (; reinterpret_cast<std::uintptr_t>(word + 2) <= to; ++word) {
    if (*word != stand_in.size()) continue;
    for (std::uintptr_t* pointer : {word - 1, word + 1}) {
      if (flag_count < flags.size() && points_at_stand_in(*pointer))
        flags[flag_count++] = {pointer, word, *pointer};
    }
  }
}

int search_module(dl_phdr_info* module, std::size_t /*size*/, void* /*unused*/) {
  for (int index = 0; index < module->dlpi_phnum; ++index) {
    const auto& segment = module->dlpi_phdr[index];
    const std::uintptr_t start = module->dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) search(start, start + segment.p_memsz);
  }
  return flag_count != 0 ? 1 : 0;
}

}  // namespace

void put_filter_in_place() {
  const std::string_view wanted = setting_value(setting::filter_stand_in);
  if (wanted.empty()) return;
  stand_in = wanted;
  dl_iterate_phdr(search_module, nullptr);
  // The search ends at the first module with a copy, and a shared GoogleTest may come after it.
  const auto flag = reinterpret_cast<std::uintptr_t>(filter_flag_address());
  const auto is_the_flag = [&](const StringWords& words) {
    return reinterpret_cast<std::uintptr_t>(words.pointer) == flag;
  };
  if (flag != 0 && std::none_of(flags.begin(), flags.end(), is_the_flag))
    search(flag, flag + (3 * sizeof flag));
  const std::string_view filter = setting_value(setting::filter);
  for (std::size_t index = 0; index < flag_count; ++index) {
    *flags[index].pointer = reinterpret_cast<std::uintptr_t>(filter.data());
    *flags[index].size = filter.size();
  }
  send(Kind::selection, flag_count != 0 ? "1" : "0");
}

void shorten_filter() {
  for (; flag_count > 0; --flag_count) {
    const StringWords& flag = flags[flag_count - 1];
    *flag.pointer = flag.old_pointer;
    // A test that reads the flag must find itself selected.
    *flag.size = 1;
    auto* text = reinterpret_cast<char*>(flag.old_pointer);
    text[0] = '*';
    text[1] = '\0';
  }
}

}  // namespace sanrun::probe
