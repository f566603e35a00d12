#include "probe/googletest.hpp"

#include <cxxabi.h>

#include <cstdio>
#include <span>

#include "probe/channel.hpp"
#include "probe/plain.hpp"
#include "probe/protocol.hpp"
#include "probe/settings.hpp"
#include "probe/symbols.hpp"

namespace sanrun::probe {
namespace {

// The start of libstdc++'s std::string. The flags' symbols have other names in any other library.
struct FlagText {
  char* bytes;
  std::size_t size;
};

bool (*test_is_skipped)() = nullptr;
void* (*unit_test)() = nullptr;
int (*count_all_tests)(void* unit_test) = nullptr;
int (*count_listed_tests)(void* unit_test) = nullptr;
int (*filter_tests)(void* implementation, int ignores_shards) = nullptr;
FlagText* filter_flag = nullptr;
FlagText* output_flag = nullptr;
Text narrower_filter_path;

// UnitTest points to its implementation, whose first member points back.
void* implementation() {
  constexpr std::size_t most_words = 12;
  void* const outer = unit_test();
  for (void* word : std::span(static_cast<void**>(outer), most_words)) {
    void* const* first_member = static_cast<void**>(word) + 1;
    if (word != nullptr && is_readable(first_member) && *first_member == outer) return word;
  }
  return nullptr;
}

void tell_listed_count(void* /*unused*/) {
  if (!in_test_process()) return;
  send(Kind::printed_listing, (Text() << static_cast<std::uint64_t>(count_listed_tests(unit_test()))).view());
}

}  // namespace

void find_googletest() {
  find_symbol(test_is_skipped, symbol_name::test_is_skipped);
  find_symbol(unit_test, symbol_name::unit_test);
  find_symbol(count_all_tests, symbol_name::count_all_tests);
  find_symbol(count_listed_tests, symbol_name::count_listed_tests);
  find_symbol(filter_tests, symbol_name::filter_tests);
  find_symbol(filter_flag, symbol_name::filter_flag);
  find_symbol(output_flag, symbol_name::output_flag);
  narrower_filter_path = path_in_folder(narrower_filter_name);
}

bool can_tell_skips() { return test_is_skipped != nullptr; }

void tell_whether_skipped() {
  if (can_tell_skips()) send(Kind::skipped, test_is_skipped() ? "1" : "0");
}

void leave_out_large_listing_file() {
  if (!is_set(setting::may_only_print_listing) || unit_test == nullptr || count_all_tests == nullptr ||
      count_listed_tests == nullptr || output_flag == nullptr ||
      count_all_tests(unit_test()) <= most_tests_in_listing_file) {
    return;
  }
  output_flag->bytes[0] = '\0';
  output_flag->size = 0;
  send(Kind::printed_listing);
  // This runs before GoogleTest's own destructors, which were registered earlier.
  abi::__cxa_atexit(tell_listed_count, nullptr, nullptr);
}

bool can_narrow_selection() {
  return unit_test != nullptr && filter_tests != nullptr && filter_flag != nullptr;
}

void narrow_selection_if_asked() {
  if (!can_narrow_selection() || !exists(narrower_filter_path.c_str())) return;
  // Moved away first, so that the runner's next request is not lost.
  const Text taken = path_in_folder("taken-filter");
  std::rename(narrower_filter_path.c_str(), taken.c_str());
  const std::string_view filter = map_file(taken.c_str());
  if (void* const tests = implementation(); tests != nullptr && !filter.empty()) {
    const FlagText own = *filter_flag;
    *filter_flag = {const_cast<char*>(filter.data()), filter.size() - 1};
    filter_tests(tests, 1);
    *filter_flag = own;
  }
  unmap(filter.data(), filter.size());
}

}  // namespace sanrun::probe
