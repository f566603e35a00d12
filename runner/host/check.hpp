// One thing that was looked at on this machine, and how to mend it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sanrun {

enum class CheckLevel : std::uint8_t { ok, warning, error };

struct Check {
  CheckLevel level = CheckLevel::ok;
  std::string topic;
  std::string text;
  std::string remedy;  // unless it is ok
};

std::string_view name_of(CheckLevel level);

// From a message of the form "what is wrong; what to do". `remedy` stands in if it has no second half.
Check check_from_message(CheckLevel level, std::string topic, std::string_view message,
                         std::string_view remedy = {});

}  // namespace sanrun
