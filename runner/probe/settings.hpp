// The runner's settings file. Every value is followed by a NUL and stays mapped for good.
#pragma once

#include <string_view>

#include "probe/plain.hpp"

namespace sanrun::probe {

// False in a process that the settings do not name, where the probe must do nothing.
bool load_settings();
// False in every child of the process that they name.
bool in_test_process();

std::string_view setting_value(std::string_view key);
inline bool is_set(std::string_view key) { return setting_value(key) == "1"; }

// The next value of a key that repeats; null at the end. `rest` starts as all_settings().
std::string_view next_value(std::string_view& rest, std::string_view key);
std::string_view all_settings();

template <typename Visit>
void for_each_value(std::string_view key, Visit visit) {
  std::string_view rest = all_settings();
  for (auto value = next_value(rest, key); value.data() != nullptr; value = next_value(rest, key))
    visit(value);
}

Text path_in_folder(std::string_view name);

}  // namespace sanrun::probe
