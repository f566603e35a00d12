// The names of an enum's values, in their order, for files and messages.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace sanrun {

template <typename Enum, std::size_t count>
struct EnumNames {
  std::array<std::string_view, count> names;

  constexpr std::string_view name_of(Enum value) const { return names.at(static_cast<std::size_t>(value)); }

  constexpr std::optional<Enum> value_named(std::string_view name) const {
    for (std::size_t index = 0; index < count; ++index) {
      if (names.at(index) == name) return static_cast<Enum>(index);
    }
    return std::nullopt;
  }
};

}  // namespace sanrun
