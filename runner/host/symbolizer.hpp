// LLVM's runtimes need an outside program to name frames. Without it, reports hold bare addresses and
// suppressions by function or file stop matching.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "host/test_environment.hpp"
#include "options/options.hpp"

namespace sanrun {

// "ASAN_SYMBOLIZER_PATH" for ASan.
std::string symbolizer_variable(Tool tool);

// Names one for every tool: the user's if it works, else the ROCm tree's, else the newest on PATH.
void arrange_symbolizer(TestEnvironment& environment, OptionsByTool& options,
                        const std::optional<std::filesystem::path>& rocm);

}  // namespace sanrun
