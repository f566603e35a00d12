// Streams JSON that is safe inside a <script> element. Text may hold any bytes.
// Long lists are columns, which html_page/data.js unpacks.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "os/atomic_file.hpp"

namespace sanrun {

std::string script_safe_json(const nlohmann::ordered_json& value);

class HtmlData {
 public:
  explicit HtmlData(AtomicFile& file) : file_(&file) {}

  void open(char bracket);
  void close(char bracket);
  void key(std::string_view name);

  void put_number(std::uint64_t number);
  void put_text(std::string_view bytes);
  // `json` is what script_safe_json() gave.
  void put_json(std::string_view json);

  template <typename Items, typename Put>
  void list(std::string_view name, const Items& items, Put put) {
    key(name);
    open('[');
    for (const auto& item : items) put(item);
    close(']');
  }

  template <typename Items, typename Number>
  void number_column(std::string_view name, const Items& items, Number number_of) {
    list(name, items, [&](const auto& item) { put_number(number_of(item)); });
  }

  // For values that repeat: pairs of a count and a number or text.
  template <typename Items, typename Value>
  void run_column(std::string_view name, const Items& items, Value value_of) {
    std::decay_t<decltype(value_of(*items.begin()))> last{};
    std::uint64_t count = 0;
    const auto end_run = [&] {
      if (count == 0) return;
      put_number(std::exchange(count, 0));
      if constexpr (std::is_integral_v<decltype(last)>) {
        put_number(last);
      } else {
        put_text(last);
      }
    };
    key(name);
    open('[');
    for (const auto& item : items) {
      auto value = value_of(item);
      if (value != last) end_run();
      last = std::move(value);
      ++count;
    }
    end_run();
    close(']');
  }

  // For names: pairs of the length of the start that is shared with the one before, and the rest.
  template <typename Items, typename Name>
  void name_column(std::string_view name, const Items& items, Name name_of_item) {
    std::string_view last;
    list(name, items, [&](const auto& item) {
      const std::string_view next = name_of_item(item);
      put_difference(std::exchange(last, next), next);
    });
  }

 private:
  void put_difference(std::string_view last, std::string_view next);

  AtomicFile* file_;
  bool needs_comma_ = false;
};

}  // namespace sanrun
