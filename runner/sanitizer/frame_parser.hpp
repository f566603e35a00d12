// Reads one line of a stack, in the forms of ASan, of TSan and of AMD's device reports.
#pragma once

#include <optional>
#include <string_view>

#include "model/finding.hpp"

namespace sanrun {

// The module of code that was unloaded. Such a frame's offset is the one within its page, which address
// randomisation leaves alone.
inline constexpr std::string_view unknown_module = "<unknown module>";

struct FrameLine {
  bool starts_stack = false;
  Frame frame;
  std::string_view text;  // without any program output before it
};

std::optional<FrameLine> parse_frame(std::string_view line);

// Reads "FILE:LINE:COLUMN", "(MODULE+0xOFFSET)" or, after a function, any part of those.
Frame parse_place(std::string_view text);

}  // namespace sanrun
