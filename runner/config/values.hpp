// Numbers, times and choices as users type them. `origin` is the flag or variable, for the UsageError.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/entry.hpp"

namespace sanrun {

inline constexpr std::size_t most_gpus = 1024;

template <typename Value>
struct WithOrigin {
  Value value{};
  std::string origin;  // a flag or a variable; empty for the default
};

std::size_t parse_count(std::string_view text, std::string_view origin, std::size_t least, std::size_t most);
// "90", "90s", "0.5s", "10m", "2h".
double parse_seconds(std::string_view text, std::string_view origin);
// Returns the choice, in whatever letter case it was typed.
std::string_view parse_choice(std::string_view text, std::string_view origin,
                              const std::vector<std::string_view>& choices);
bool parse_toggle(std::string_view text, std::string_view origin);
Framework parse_framework(std::string_view text, std::string_view origin);
// The end of "[FILTER=]N|all". Nothing for all.
std::optional<std::size_t> parse_gpu_count(std::string_view text, std::string_view origin);
// Nothing for auto.
std::optional<std::size_t> parse_jobs_per_gpu(std::string_view text, std::string_view origin);

struct Requirements {
  bool gpu = false;
  bool asan = false;
};
// Each of `lists` is like "gpu,asan".
Requirements parse_requirements(const std::vector<std::string>& lists, std::string_view origin);

inline void check_gpu_count(std::string_view text, std::string_view origin) { parse_gpu_count(text, origin); }
inline void check_jobs_per_gpu(std::string_view text, std::string_view origin) {
  parse_jobs_per_gpu(text, origin);
}
inline void check_requirements(std::string_view text, std::string_view origin) {
  parse_requirements({std::string(text)}, origin);
}

}  // namespace sanrun
