// One thing that was looked at on this machine, and how to mend it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/advice.hpp"

namespace sanrun {

enum class CheckLevel : std::uint8_t { ok, warning, error };

struct Check {
  CheckLevel level = CheckLevel::ok;
  std::string topic;
  std::string text;
  std::string remedy;  // unless it is ok
};

inline std::string_view name_of(CheckLevel level) {
  if (level == CheckLevel::ok) return "ok";
  return level == CheckLevel::warning ? "warning" : "error";
}

inline Check check_of(CheckLevel level, std::string topic, const Advice& advice) {
  return {level, std::move(topic), advice.text, advice.remedy};
}

}  // namespace sanrun
