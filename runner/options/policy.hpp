// Which sanitizer options sanrun forces, which it only suggests, and which it names in a warning.
// The aim: no setting, the user's or one compiled into a binary, hides a result in silence.
#pragma once

#include <vector>

#include "model/advice.hpp"
#include "options/options.hpp"

namespace sanrun {

struct SettledOptions {
  OptionsByTool options;  // for all five tools, since a test may start a program that uses another
  bool detects_leaks = false;
  std::vector<Advice> warnings;
};

// `read` comes from variables_read_by(), and is empty for a program with no sanitizer.
// Throws UsageError for a value that would stop the runtime.
SettledOptions settle_options(OptionsByTool users, const std::vector<Tool>& read);

// CUDA's driver maps memory into the gap that ASan protects. For a program that uses both.
void open_shadow_gap(SettledOptions& settled);

}  // namespace sanrun
