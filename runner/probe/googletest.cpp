#include "probe/googletest.hpp"

#include <cxxabi.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>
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
std::int32_t* shard_count_flag = nullptr;
std::int32_t* shard_index_flag = nullptr;
bool has_quick_filters = false;
bool is_sharding = false;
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

void set_shard_flags(std::int32_t count, std::int32_t index) {
  if (shard_count_flag == nullptr || shard_index_flag == nullptr) return;
  *shard_count_flag = count;
  *shard_index_flag = index;
}

std::int32_t number_in(std::string_view key) {
  return static_cast<std::int32_t>(leading_number(setting_value(key), 10));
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
  find_symbol(shard_count_flag, symbol_name::shard_count_flag);
  find_symbol(shard_index_flag, symbol_name::shard_index_flag);
  has_quick_filters = address_of(symbol_name::on_test_disabled) != nullptr;
  narrower_filter_path = path_in_folder(narrower_filter_name);
}

void* filter_flag_address() { return filter_flag; }

bool can_tell_skips() { return test_is_skipped != nullptr; }

void tell_whether_skipped() {
  if (can_tell_skips()) send(Kind::skipped, test_is_skipped() ? "1" : "0");
}

void leave_out_large_listing_file() {
  const std::string_view path = setting_value(setting::printed_listing);
  if (path.empty() || unit_test == nullptr || count_all_tests == nullptr || count_listed_tests == nullptr ||
      output_flag == nullptr || count_all_tests(unit_test()) <= most_tests_in_listing_file) {
    return;
  }
  // In a file of its own, no earlier or other output can run into a name.
  const int file = open_file((Text() << path).c_str(), O_WRONLY | O_CREAT | O_APPEND);
  if (file < 0) return;
  flush_output();
  syscall(SYS_dup3, file, STDOUT_FILENO, 0);
  close_file(file);
  output_flag->bytes[0] = '\0';
  output_flag->size = 0;
  send(Kind::printed_listing);
  // This runs before GoogleTest's own destructors, which were registered earlier.
  abi::__cxa_atexit(tell_listed_count, nullptr, nullptr);
}

void begin_sharding() {
  is_sharding = !setting_value(setting::shard_count).empty();
  if (is_sharding) set_shard_flags(number_in(setting::shard_count), number_in(setting::shard_index));
}

char* sharding_variable(std::string_view name) {
  if (!is_sharding || (name != setting::shard_count && name != setting::shard_index)) return nullptr;
  return const_cast<char*>(setting_value(name).data());
}

void end_sharding() {
  if (is_sharding) set_shard_flags(-1, -1);
  is_sharding = false;
}

bool can_narrow_selection() {
  // A test that ends as it is handed over no longer counts in its suite, which then cannot tell a skip.
  return unit_test != nullptr && filter_tests != nullptr && filter_flag != nullptr && can_tell_skips() &&
         has_quick_filters;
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
